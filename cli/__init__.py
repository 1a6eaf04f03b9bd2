"""The `luffa` command. Each public module here is one subcommand, with a Typer `app`, and loads only when called."""

import io
import sys
from collections.abc import Sequence

from luffa._version import __version__

__all__ = ["main"]

_BAD_INPUT = 2
_INTERRUPTED = 130


def _run_with_typer(arguments: list[str]) -> int:
    import importlib
    import pkgutil

    import typer

    names = [module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")]
    called = [name for name in names if name.replace("_", "-") == arguments[0]]
    application = typer.Typer(
        help="Cryptanalysis and evaluation of Luffa, the retired SHA-3 candidate.",
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )
    for name in called or names:
        application.add_typer(importlib.import_module(f"{__name__}.{name}").app)
    try:
        return int(typer.main.get_command(application).main(arguments, prog_name="luffa", standalone_mode=False) or 0)
    except typer.TyperException as error:
        raise ValueError(error.format_message()) from None


def _run(arguments: list[str]) -> int:
    if arguments == ["--version"]:
        print(f"luffa {__version__}")
        return 0
    if arguments[0] == "hash":  # Typer takes longer to load than most files take to hash
        from luffa.cli._hash import quick

        if (status := quick(arguments[1:])) is not None:
            return status
    return _run_with_typer(arguments)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command line and return its exit status: 0 done, 1 a check failed, 2 bad input, 130 interrupted."""
    if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
        sys.stdout.reconfigure(errors="replace")  # a console without σ or ⊕ should still get the numbers
    try:
        return _run(list(sys.argv[1:] if arguments is None else arguments) or ["--help"])
    except KeyboardInterrupt:
        return _INTERRUPTED
    except (ValueError, TypeError, OSError, ImportError, MemoryError) as error:
        cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) and error.filename else str(error)
        print("luffa:", " ".join(cause.split()) or type(error).__name__, file=sys.stderr)
        return _BAD_INPUT
