"""Run notebooks as a reader would, each in a fresh kernel, and keep the outputs that may be committed.

python tools/keep_outputs.py NOTEBOOK...
"""

import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"


def keep_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    metadata = dict(notebook.metadata)
    settings = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True, "timeout": None}
    NotebookClient(notebook, resources={"metadata": {"path": path.parent}}, **settings).execute()
    notebook.metadata = metadata  # the kernel adds its own version
    for cell in notebook.cells:
        if cell.cell_type != "code":
            continue
        cell.execution_count = None
        if "photos" in cell.metadata.get("tags", []):  # they are not ours to publish
            cell.outputs = []
        cell.outputs = [output for output in cell.outputs if WIDGET not in output.get("data", {})]  # progress bars
        for output in cell.outputs:
            if "execution_count" in output:
                output.execution_count = None
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        began = time.perf_counter()
        keep_outputs(Path(name))
        print(f"{name}: {time.perf_counter() - began:.0f} s")
