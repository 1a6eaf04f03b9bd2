# Every target sets up what it needs: uv in .tools/, the environment in .venv/.
PYTHON ?= python3
UV := .tools/bin/uv
SYNC := $(UV) sync --quiet --frozen --inexact --python $(PYTHON)
BIN := $(CURDIR)/.venv/bin
LAYERS := lab analysis evaluation reproduce course cli

# Without cached bytecode every start of the command line takes several times as long.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: reproduce test test-all lab notebooks lint format setup setup-all setup-lint

reproduce: setup
	$(BIN)/luffa reproduce --out report

test: setup
	$(BIN)/pytest -q -m "not slow"

test-all: setup-all
	$(BIN)/pytest -q $(PYTEST_FLAGS)

lab: $(UV)
	$(SYNC) --extra notebooks --extra hardware
	$(BIN)/jupyter lab notebooks

notebooks: setup-all
	$(BIN)/python tools/run_notebooks.py notebooks/*.ipynb notebooks/solutions/*.ipynb

# mypy and import-linter need the installed shape, which build/types/ imitates with links.
lint: setup-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	find c_accel -name '*.[ch]' | xargs $(BIN)/clang-format --dry-run --Werror
	rm -rf build/types && mkdir -p build/types/luffa
	ln -s $(addprefix $(CURDIR)/,$(LAYERS) luffa/*) build/types/luffa/
	cd build/types && $(BIN)/mypy --config-file $(CURDIR)/pyproject.toml --cache-dir $(CURDIR)/.mypy_cache -p luffa
	MYPYPATH=build/types $(BIN)/mypy --cache-dir .mypy_cache/tools tools
	cd build/types && $(BIN)/python -S -c "import sys, sysconfig; \
	    sys.path.append(sysconfig.get_path('purelib', 'venv', {'base': '$(CURDIR)/.venv'})); \
	    from importlinter.cli import lint_imports_command as run; run()" --config $(CURDIR)/pyproject.toml --no-cache

format: setup-lint
	$(BIN)/ruff check --quiet --fix-only
	$(BIN)/ruff format --quiet
	find c_accel -name '*.[ch]' | xargs $(BIN)/clang-format -i

setup: $(UV)
	$(SYNC)

setup-all: $(UV)
	$(SYNC) --all-extras

setup-lint: $(UV)
	$(SYNC) --group lint

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.8"
