"""Run notebooks as a reader would, each in a fresh kernel, and keep the outputs that may be committed.

python tools/keep_outputs.py NOTEBOOK...
python tools/keep_outputs.py --scripts LESSON...    runs nothing, and only renews the changes that each lesson shows
"""

import base64
import io
import sys
import tempfile
import time
from contextlib import chdir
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


def hide_paths(output: nbformat.NotebookNode, folder: Path) -> None:
    """Show this Python and the folder of the run as they might be on a reader's machine."""

    def hidden(text: str) -> str:
        return text.replace(sys.executable, "python").replace(str(folder), "~/rawtorch-lessons/lessons")

    if "text" in output:
        output.text = hidden(output.text)
    for kind, value in output.get("data", {}).items():
        if kind.startswith("text/"):
            output.data[kind] = hidden(value)


def renew_script(path: Path) -> None:
    from rawtorch.course import start_lesson, your_script

    notebook = nbformat.read(path, as_version=4)
    for cell in notebook.cells:
        if cell.cell_type == "code" and cell.source.endswith("train_py.show_changes()"):
            with tempfile.TemporaryDirectory() as folder, chdir(folder):
                changes = your_script(path.stem, start_lesson()).show_changes()
                data = {"text/html": changes._repr_html_(), "text/plain": repr(changes)}
                cell.outputs = [nbformat.v4.new_output("execute_result", data)]
                hide_paths(cell.outputs[0], Path.cwd())
            nbformat.write(notebook, path)


def keep_outputs(path: Path) -> None:
    notebook = nbformat.read(path, as_version=4)
    metadata = dict(notebook.metadata)
    settings = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True, "timeout": None}
    with tempfile.TemporaryDirectory() as empty:
        # A lesson runs in an empty folder, where it finds no files of a reader's.
        folder = (Path(empty) if path.parent.name == "lessons" else path.parent).resolve()
        if path.parent.name != "lessons":  # an API page's first cell may import fastai, whose warning rawtorch hides
            settings["extra_arguments"] = ["--IPKernelApp.exec_lines=import rawtorch"]
        NotebookClient(notebook, resources={"metadata": {"path": folder}}, **settings).execute()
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
            hide_paths(output, folder)
            if "execution_count" in output:
                output.execution_count = None
    nbformat.write(notebook, path)


if __name__ == "__main__":
    job = renew_script if "--scripts" in sys.argv else keep_outputs
    for name in (argument for argument in sys.argv[1:] if argument != "--scripts"):
        began = time.perf_counter()
        job(Path(name))
        print(f"{name}: {time.perf_counter() - began:.0f} s")
