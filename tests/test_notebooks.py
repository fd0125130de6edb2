"""What the committed notebooks may and may not hold."""

import re
from pathlib import Path

import nbformat
import pytest

NBS = Path(__file__).parents[1] / "nbs"
NOTEBOOKS = sorted(path for path in NBS.rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts)
LESSONS = [path for path in NOTEBOOKS if path.parent.name == "lessons"]
SHOWS_PHOTOS = re.compile(r"show_batch\(|show_results\(|plot_(batch|predictions|top_losses)\(|image_grid\(|imshow\(")
# The pictures that we may publish, by the names that the lessons give them.
OURS_TO_SHOW = re.compile(r"\b(two|temple)\b")


def cells_of(path):
    return nbformat.read(path, as_version=4).cells


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_lesson_has_its_outputs_but_none_that_shows_a_data_sets_photos(path):
    code = [cell for cell in cells_of(path) if cell.cell_type == "code"]
    assert sum(bool(cell.outputs) for cell in code) >= 8
    for cell in code:
        has_picture = any(kind.startswith("image/") for output in cell.outputs for kind in output.get("data", {}))
        assert not ("photos" in cell.metadata.get("tags", []) and cell.outputs), cell.source
        assert not (has_picture and SHOWS_PHOTOS.search(cell.source) and not OURS_TO_SHOW.search(cell.source)), (
            cell.source
        )


def test_no_output_holds_an_error_a_warning_or_a_path():
    for path in NOTEBOOKS:
        for output in (output for cell in cells_of(path) for output in cell.get("outputs", [])):
            text = output.get("text", "") + output.get("data", {}).get("text/plain", "")
            assert output.output_type != "error" and not re.search(r"Warning:|(^|[\s'(])/\w+/\w+", text), (path, text)


def test_every_link_between_notebooks_leads_somewhere():
    for path in NOTEBOOKS:
        for target in re.findall(r"\]\(([\w./]+\.ipynb)\)", "\n".join(cell.source for cell in cells_of(path))):
            assert (path.parent / target).is_file(), (path, target)


def test_the_lessons_form_a_chain_and_each_says_what_to_install():
    assert len(LESSONS) == 14
    for lesson, following in zip(LESSONS, [*LESSONS[1:], None], strict=True):
        sources = [cell.source for cell in cells_of(lesson)]
        assert "%pip install" in sources[0]
        assert any(source.startswith(("show_parts(", "show_steps(")) for source in sources), "no diagram"
        assert following is None or f"]({following.name})" in sources[-2]
