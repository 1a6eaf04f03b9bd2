"""`luffa info`."""

import importlib.util
import json
import platform

import typer

from luffa import __version__, backend
from luffa.cli._options import Json
from luffa.lab.results import FORMAT
from luffa.lab.tables import Table

app = typer.Typer()

_EXTRAS = {"cluster": "distributed", "hardware": "amaranth", "notebooks": "ipywidgets", "sage": "sage"}


@app.command()
def info(as_json: Json = False) -> None:
    """Show the version, the back end in use and the extras installed."""
    facts = {
        "version": __version__,
        "backend": backend.current(),
        "available": backend.available(),
        "threads": backend.thread_count(),
        "extras": [extra for extra, module in _EXTRAS.items() if importlib.util.find_spec(module)],
        "python": platform.python_version(),
        "machine": platform.machine(),
    }
    note = ""
    if backend.current() == "numpy":
        note = "NumPy is the slow back end. The fast ones are built when GCC or Clang is present at installation."
    print(json.dumps({"format": FORMAT, **facts, "note": note}) if as_json else Table.facts("", facts, note))
