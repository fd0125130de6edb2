"""The capstone's check on the course's solution and on wrong programs, and the demo on loopback."""

import ast
import re
import runpy
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import nbformat
import numpy as np
import pytest
from PIL import Image

from rawtorch.course import start_lesson
from rawtorch.course.capstone import check_capstone, class_folders, course_capstone, imported, running, your_capstone

ROOT = Path(__file__).parents[1]
COLOURS = {"fig": (90, 40, 130), "lime": (70, 200, 60), "rosé wine": (230, 110, 110)}
# A right answer that needs no torch, so that a process starts at once. It goes by the nearest training photo.
NEAREST = """
import pickle
import random
from pathlib import Path

import numpy as np
from PIL import Image


def prepare(image):
    return np.asarray(image.resize((4, 4)))[..., :3].ravel() / 255


def classify(model, image):
    distances = ((model["pixels"] - prepare(image)) ** 2).sum(axis=1)
    logits = np.array([-distances[model["targets"] == i].min(initial=50) for i in range(len(model["classes"]))])
    return np.exp(logits) / np.exp(logits).sum()


def train(folder, out):
    paths = sorted(folder.glob("*/*.JPG"))
    classes = sorted({path.parent.name for path in paths})
    random.shuffle(paths)
    n = len(paths) // 5
    valid, training = paths[:n], paths[n:]
    pixels = np.array([prepare(Image.open(path)) for path in training])
    targets = np.array([list(classes).index(path.parent.name) for path in training])
    model = {"pixels": pixels, "targets": targets, "classes": classes}
    out.write_bytes(pickle.dumps(model))
    right = [list(classes)[classify(model, Image.open(path)).argmax()] == path.parent.name for path in valid]
    return np.mean(right), valid


def load(out):
    model = pickle.loads(out.read_bytes())
    return lambda image: dict(zip(model["classes"], classify(model, image)))
"""
LOADED = "    model = pickle.loads(out.read_bytes())\n"


@pytest.fixture(scope="module")
def photos(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("fruit"), np.random.default_rng(0)
    for label, colour in COLOURS.items():
        (folder / label).mkdir()
        for number in range(36):
            pixels = rng.normal(colour, 15, (6, 8, 3)).clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).resize((64, 48)).save(folder / label / f"IMG_{number}.JPG")
    return folder


@pytest.fixture
def check(photos, tmp_path):
    """The verdict on a program, after each `old: new` of the changes has been made in it."""

    def run(changes, source=NEAREST, folder=photos):
        for old, new in changes.items():
            assert source.count(old) == 1, old
            source = source.replace(old, new)
        (tmp_path / "capstone.py").write_text(source, encoding="utf-8")
        return check_capstone(tmp_path / "capstone.py", folder)

    return run


@pytest.fixture
def solution(tmp_path):
    return course_capstone(tmp_path, tiny=True).read_text(encoding="utf-8")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def lesson_code(words):
    """The lesson's one block of Python that holds these words."""
    cells = nbformat.read(ROOT / "nbs" / "lessons" / "09b_capstone.ipynb", as_version=4).cells
    blocks = re.findall(r"```python\n(.*?)```", "\n".join(cell.source for cell in cells), flags=re.DOTALL)
    (block,) = (block for block in blocks if words in block)
    return block


def test_the_solution_passes_and_no_file_of_the_readers_changes(check, solution, photos, tmp_path):
    before = contents(photos)
    verdict = check({}, solution)
    assert verdict.passed and len(verdict.findings) == 4, verdict
    assert contents(photos) == before
    assert sorted(path.name for path in tmp_path.iterdir()) == ["capstone.py", "solution"]


def test_the_solution_is_short_tidy_and_imports_nothing_of_ours(tmp_path):
    program = course_capstone(tmp_path)
    source = program.read_text(encoding="utf-8")
    imports = [
        ast.unparse(node) for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)
    ]
    assert len(source.splitlines()) <= 115 and not re.search("rawtorch|fastai", " ".join(imports))
    for command in (["check"], ["format", "--check"]):
        options = ["--no-cache", "--config", ROOT / "pyproject.toml"]
        subprocess.run([sys.executable, "-m", "ruff", *command, *options, program], check=True)


def test_the_solution_with_two_separate_splits_is_a_leak(check, solution):
    longer = {"epochs: int = 4": "epochs: int = 15"}  # the toy network starts from nothing
    verdict = check({"paths[:n_valid]": "random.sample(paths, n_valid)"} | longer, solution)
    assert "so it has trained on them" in verdict.fault, verdict


RIGHT = {
    "as it is": {},
    "a tenth validates": {"// 5": "// 10"},
    "half validates": {"// 5": "// 2"},
    "paths as a set of strings": {"np.mean(right), valid": "round(np.mean(right), 2), set(map(str, valid))"},
}


@pytest.mark.parametrize("changes", RIGHT.values(), ids=RIGHT)
def test_another_design_passes(check, changes):
    verdict = check(changes)
    assert verdict.passed, verdict


WRONG = {
    "is empty": {NEAREST: "\n"},
    "no function called load": {"def load(": "def load_model("},
    "line 24 of capstone.py, `n = len(paths // 5`, raised SyntaxError": {"len(paths) // 5": "len(paths // 5"},
    "line 11 of capstone.py, `return np.asarray(image.resize(4, 4))": {"resize((4, 4))": "resize(4, 4)"},
    "the check calls train(folder, out)": {"def train(folder, out)": "def train(folder)"},
    "belongs under `if __name__": {"def load(": "import sys\ntrain(Path(sys.argv[1]), Path('model'))\ndef load("},
    "raised SystemExit: too few": {"    n = len": "    raise SystemExit('too few')\n    n = len"},
    "Python itself stopped": {"    n = len": "    import os; os._exit(9)\n    n = len"},
    "should return the accuracy and a list": {"np.mean(right), valid": "np.mean(right)"},
    "should be a list of paths, and is a map": {"np.mean(right), valid": "np.mean(right), map(str, valid)"},
    "Convert each image to RGB": {"[..., :3]": ""},
    "a share from 0 to 1": {"np.mean(right)": "100 * np.mean(right)"},
    "should hold paths alone": {"np.mean(right), valid": "np.mean(right), [path.name for path in valid]"},
    "saved nothing at `out`": {"out.write_bytes": "Path('model.pt').write_bytes"},
    "Are those the training photos?": {"paths[:n], paths[n:]": "paths[n:], paths[n:]"},
    "too few to judge by": {"len(paths) // 5": "2"},
    "without the training folder": {
        '"classes": classes}': '"classes": classes, "folder": folder}',
        LOADED: LOADED + '    model["classes"] = sorted(path.name for path in model["folder"].iterdir())\n',
    },
    "load should return a function": {"return lambda image: dict(zip(": "return model\n    dict(zip("},
    "should be a dict": {'dict(zip(model["classes"], classify(model, image)))': "classify(model, image)"},
    "keys should be the classes": {'zip(model["classes"], classify': "enumerate(classify"},
    "add up to 1": {"np.exp(logits) / np.exp(logits).sum()": "logits"},
    "has diverged": {"np.exp(logits).sum()": "np.nan"},
    "two different predictions": {"image.resize": "image.rotate(random.uniform(-20, 20)).resize"},
    "two different models": {LOADED: LOADED + '    model["pixels"] = np.random.rand(*model["pixels"].shape)\n'},
    "Dropout is in training mode": {
        "import pickle\n": "import pickle\nimport torch\n",
        "prepare(image)) ** 2": "torch.nn.Dropout(0.1)(torch.tensor(prepare(image))).numpy()) ** 2",
    },
    "tells the classes apart, but calls": {
        "sorted({path.parent.name for path in paths})": "{p.parent.name for p in paths}"
    },
    "has not clearly learned": {"np.exp(logits) / np.exp(logits).sum()": "np.ones(len(logits)) / len(logits)"},
    "on a second folder, of 20 classes": {'range(len(model["classes"]))': "range(3)"},
    "Shuffle the paths before you cut": {"    random.shuffle(paths)\n": ""},
    "so it has trained on them": {"paths[n:]": "paths[n // 2 :]"},
    "which loader does validation get?": {"name for path in valid]": "name for path in training]"},
    "the same weights, model.eval(), size, crop": {
        "classify(model, image)))": "classify(model, image.point(lambda v: v / 255))))"
    },
}


@pytest.mark.parametrize("words", WRONG)
def test_a_wrong_program_gets_its_own_sentence(check, words):
    verdict = check(WRONG[words])
    assert not verdict.passed and words in verdict.fault, verdict


def test_a_path_written_into_the_file_is_stopped(check, photos):
    verdict = check({'folder.glob("*/*.JPG")': f'Path({str(photos)!r}).glob("*/*")'})
    assert "line 26" in verdict.fault and "opened one of your own photos" in verdict.fault, verdict


def test_a_program_that_never_ends_is_stopped(check, monkeypatch):
    monkeypatch.setattr(running, "_TIME_LIMIT", 0)
    assert "Try a smaller size" in check({"    n = len": "    while True: pass\n    n = len"}).fault


def test_a_folder_that_will_not_do_gets_a_sentence(check, photos, tmp_path):
    folder = tmp_path / "mine"
    assert "is not a folder" in check({}, folder=folder).fault
    shutil.copytree(photos / "fig", folder / "fig")
    assert "two classes or more, in a folder for each, and mine has 36 of fig." in check({}, folder=folder).fault
    shutil.copytree(photos / "lime", folder / "lime")
    for path in sorted(folder.glob("lime/*"))[:10]:
        path.rename(path.with_suffix(".HEIC"))
    assert "has 36 of fig, 26 of lime. Its HEIC files do not count" in check({}, folder=folder).fault
    for number in range(4):
        (folder / "lime" / f"{number}.jpg").write_text("not a photo")
    assert "is not a photo in a known format" in check({}, folder=folder).fault
    shutil.copy(photos / "fig" / "IMG_0.JPG", folder)
    assert "Cannot tell the class of IMG_0.JPG" in check({}, folder=folder).fault


def test_the_readers_file_is_made_once_and_a_split_data_set_gives_its_training_photos(photos, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("IN_TEST", raising=False)
    for split in ("train", "test"):
        shutil.copytree(photos, tmp_path / "split" / split)
    lesson = start_lesson(tmp_path / "split")
    assert class_folders(lesson) == tmp_path / "split" / "train"
    assert class_folders(replace(lesson, folder=photos)) == photos
    assert your_capstone(lesson) == Path("my_project/capstone.py") and your_capstone(lesson).read_text() == ""
    your_capstone(lesson).write_text("mine = 1")
    assert your_capstone(lesson).read_text() == "mine = 1"


def test_the_lessons_snippet_makes_small_jpegs_of_heic_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pasta" / "penne").mkdir(parents=True)
    Image.new("RGB", (960, 120), "gold").save(tmp_path / "pasta" / "penne" / "IMG_1.HEIC")
    exec(lesson_code("register_heif_opener").replace("~/Pictures/", ""), {})
    copy = Image.open("my_project/photos/penne/IMG_1.HEIC.jpg")
    assert (copy.format, copy.size) == ("JPEG", (640, 80))


def test_the_lessons_app_answers_an_uploaded_photo_on_loopback(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path / "uploads"))
    gradio, client = pytest.importorskip("gradio"), pytest.importorskip("gradio_client")
    monkeypatch.setattr(gradio.Blocks, "block_thread", lambda self: None)  # a script would wait here for Ctrl-C
    program, photo = course_capstone(tmp_path, tiny=True), photos / "lime" / "IMG_0.JPG"
    program.with_name("app.py").write_text(lesson_code("gr.Interface"), encoding="utf-8")
    with imported(program) as module:
        module.train(photos, program.with_suffix(".pt"))
        expected = module.load(program.with_suffix(".pt"))(Image.open(photo))
        demo = runpy.run_path(str(program.with_name("app.py")))["demo"]
    try:
        assert demo.local_url.startswith("http://127.0.0.1:") and not demo.share and not demo.analytics_enabled
        visitor = client.Client(demo.local_url, verbose=False, analytics_enabled=False)
        answer = visitor.predict(client.handle_file(photo), api_name="/lambda")
        visitor.close()
    finally:
        demo.close()
    assert answer["label"] == "lime"
    assert {row["label"]: row["confidence"] for row in answer["confidences"]} == pytest.approx(expected)
