"""Run notebooks and store their outputs in place, without timings, widget state or finished progress bars."""

import sys
from pathlib import Path

import nbclient
import nbformat

from luffa.lab.files import write_atomically

for path in map(Path, sys.argv[1:]):
    print(path, flush=True)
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
            cell.outputs = [output for output in cell.outputs if output.get("data") != {"text/html": ""}]
            for output in cell.outputs:  # a widget needs a live kernel; its picture stays
                output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    write_atomically(path, nbformat.writes(notebook) + "\n")
