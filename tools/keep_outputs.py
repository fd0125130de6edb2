"""Run notebooks as a reader would, each in a fresh kernel, and keep the outputs that may be committed.

python tools/keep_outputs.py NOTEBOOK...
python tools/keep_outputs.py --scripts LESSON...    runs nothing, and only renews the train.py that each lesson shows
"""

import base64
import io
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from PIL import Image

WIDGET = "application/vnd.jupyter.widget-view+json"


def is_progress_bar(output: nbformat.NotebookNode) -> bool:
    """tqdm's widget, or a bar of fastai's with no table."""
    data = output.get("data", {})
    return WIDGET in data or ("<progress" in data.get("text/html", "") and "<table" not in data["text/html"])


def shrink_picture(output: nbformat.NotebookNode) -> None:
    """Store a picture as JPEG where that halves it, as it does for photos and not for charts."""
    png = output.get("data", {}).get("image/png", "")
    if len(png) < 50_000:
        return
    picture, jpeg = Image.open(io.BytesIO(base64.b64decode(png))).convert("RGBA"), io.BytesIO()
    Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB").save(
        jpeg, "JPEG", quality=82
    )
    encoded = base64.b64encode(jpeg.getvalue()).decode()
    if 2 * len(encoded) < len(png):
        del output.data["image/png"]
        output.data["image/jpeg"] = encoded


def renew_script(path: Path) -> None:
    from rawtorch.course import show_script

    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.source.endswith(f'show_script("{path.stem}")'):
            script = show_script(path.stem)
            data = {"text/html": script._repr_html_(), "text/plain": repr(script)}
            cell.outputs = [nbformat.v4.new_output("execute_result", data)]
            nbformat.write(notebook, path)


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
        cell.outputs = [output for output in cell.outputs if not is_progress_bar(output)]
        for output in cell.outputs:
            shrink_picture(output)
            if "execution_count" in output:
                output.execution_count = None
    nbformat.write(notebook, path)


if __name__ == "__main__":
    job = renew_script if "--scripts" in sys.argv else keep_outputs
    for name in (argument for argument in sys.argv[1:] if argument != "--scripts"):
        began = time.perf_counter()
        job(Path(name))
        print(f"{name}: {time.perf_counter() - began:.0f} s")
