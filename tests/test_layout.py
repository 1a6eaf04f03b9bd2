import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_import_contract_names_every_module_of_the_primitive():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["importlinter"]["contracts"]
    modules = {f"luffa.{path.stem}" for path in ROOT.glob("luffa/*.py") if path.stem != "__init__"}
    assert set(contracts[1]["source_modules"]) == modules


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("notebooks/*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []
