"""The reader's train.py, how it is assembled, and the reader's copy of the course."""

import re
import subprocess
import sys

import pytest

import rawtorch
from rawtorch.assembly import standalone
from rawtorch.course import show_script
from rawtorch.course.scripts import train_scripts

LESSONS = list(train_scripts())


@pytest.fixture(scope="module")
def photos(place, tmp_path_factory):
    folder = tmp_path_factory.mktemp("photos")
    for name in (f"{shape}_{number}" for shape in ("Cross", "disc") for number in range(1, 8)):
        place(name, folder / "images" / f"{name}.jpg")
    return folder


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("lesson", LESSONS)
def test_each_script_trains_with_no_rawtorch_and_the_last_with_no_fastai(lesson, photos, tmp_path):
    (tmp_path / "train.py").write_text(train_scripts()[lesson], encoding="utf-8")
    for package in ["rawtorch", "fastai"] if lesson >= "09" else ["rawtorch"]:
        (tmp_path / f"{package}.py").write_text("raise ImportError")  # a script's own folder is searched first
    command = [sys.executable, "train.py", photos, "--epochs", "1", "--size", "32"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert re.fullmatch(r"accuracy \d+\.\d%", done.stdout.splitlines()[-1])


def test_the_scripts_that_a_reader_gets_sort_in_order_and_pass_ruff(cli, tmp_path):
    assert cli("lessons", tmp_path, "--no-open")[0] == 0
    scripts = sorted((tmp_path / "scripts").iterdir())
    assert [path.read_text(encoding="utf-8") for path in scripts] == list(train_scripts().values())
    rules = ["--isolated", "--no-cache", "--select", "E,F,W,I,B,UP", "--line-length", "120"]
    done = subprocess.run([sys.executable, "-m", "ruff", "check", *rules, "."], cwd=scripts[0].parent, text=True)
    assert done.returncode == 0


def test_the_marks_lead_from_each_script_to_the_next():
    for before, lesson in zip(LESSONS, LESSONS[1:], strict=False):
        lines = show_script(lesson).lines
        assert [line[2:] for line in lines if line[0] != "+"] == train_scripts()[before].splitlines()
        assert [line[2:] for line in lines if line[0] != "-"] == train_scripts()[lesson].splitlines()


def test_a_program_gets_what_it_uses_with_comments_and_nothing_else():
    script = standalone(
        "from rawtorch import create_model, epochs\ndef main(epochs):\n    return create_model, epochs\nmain(1)"
    )
    assert "def create_model(" in script and "# These two names mean torchvision's networks" in script
    assert script.index("class InputError(") < script.index("def timm_model(") < script.index("def main(")
    assert "def epochs(" not in script and "def freeze(" not in script and "rawtorch" not in script


def test_a_programs_own_definition_takes_the_place_of_ours():
    program = "from rawtorch import ImageDataset\nDATASET = ImageDataset\nprint(DATASET)\n"
    assert "register_heif_opener()" in standalone(program)
    script = standalone(program + "def open_image(path):\n    return 'mine'\n")
    names = {}
    exec(script, names)
    assert names["DATASET"](["a.jpg"], ["a"], ["a"], str.upper)[0] == ("MINE", 0) and "heif" not in script


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("import rawtorch\nrawtorch.fit", "Cannot carry"),
        ("from rawtorch.errors import Missing\nMissing()", "defines no Missing"),
        (
            "from os import path as nn\nfrom rawtorch import freeze\nnn, freeze",
            "two things",
        ),
    ],
)
def test_a_program_that_cannot_stand_alone_is_refused(program, words):
    with pytest.raises(ValueError, match=words):
        standalone(program)


def test_the_lessons_command_keeps_a_readers_work_and_puts_back_what_is_missing(cli, tmp_path):
    assert cli("lessons", tmp_path, "--no-open")[0] == 0
    worked, deleted, *_ = sorted((tmp_path / "lessons").iterdir())
    worked.write_text("my answers")
    expected = files_in(tmp_path)
    deleted.unlink()
    assert cli("lessons", tmp_path, "--no-open")[0] == 0
    assert files_in(tmp_path) == expected


@pytest.mark.parametrize("stamp", [None, "of another release"])
def test_an_older_copy_stays_as_it_is_and_gets_the_new_course_beside_it(cli, tmp_path, stamp):
    (tmp_path / "lessons").mkdir()
    for name in ("00_fastai", "04_optimizer"):  # as 0.1.0 named them
        (tmp_path / "lessons" / f"{name}.ipynb").write_text("my answers")
    if stamp:
        (tmp_path / ".rawtorch-course").write_text(stamp)
    before, new = files_in(tmp_path), tmp_path / f"course-{rawtorch.__version__}"
    for _ in range(2):
        status, _, err = cli("lessons", tmp_path, "--no-open")
        assert status == 0 and f"The new course is in {new}" in err
        assert {path: content for path, content in files_in(tmp_path).items() if new not in path.parents} == before
    assert (new / "lessons" / "04_loss.ipynb").is_file() and (new / "scripts" / "train_01_dataset.py").is_file()
