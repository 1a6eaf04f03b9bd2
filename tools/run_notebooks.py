"""Run notebooks and store their outputs in place: small, and without timings, widgets or finished progress bars."""

import base64
import io
import sys
from pathlib import Path
from typing import Any

import nbclient
import nbformat
from PIL import Image

from luffa.lab.files import write_atomically


def with_palette(png: str) -> str:
    """Store a plot in 256 colours, which looks the same at a third of the size."""
    out = io.BytesIO()
    picture = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGB")
    picture.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(out, "png", optimize=True)
    return base64.b64encode(out.getvalue()).decode()


def tidy(cell: Any) -> None:
    """Keep of a cell's outputs what reads well without a kernel."""
    cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/html": ""}]
    for data in (output.get("data", {}) for output in cell.outputs):
        data.pop("application/vnd.jupyter.widget-view+json", None)
        if "image/png" in data:
            data["image/png"] = with_palette(data["image/png"])


def run(path: Path) -> None:
    """Run one notebook from its own folder, and replace it."""
    notebook = nbformat.read(path, as_version=4)
    resources = {"metadata": {"path": path.parent}}
    nbclient.NotebookClient(notebook, record_timing=False, store_widget_state=False, resources=resources).execute()
    notebook.metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
        if cell.cell_type == "code":
            tidy(cell)
    write_atomically(path, nbformat.writes(notebook) + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, flush=True)
        run(Path(name))
