"""How many published fastai programs `port` takes as they are written.

    python benchmarks/porting.py [NAME | FILE | FOLDER ...] [--fastai-only] [--json FILE]

Each file in benchmarks/programs is a published program, rewritten at toy size, whose docstring says what the original
is. Its top level makes `learn`, and `train(learn)` is all that comes after: the fits, and any plots, predictions and
exports. It runs in a new folder that holds the photos of `draw_data`.

A program keeps the fastai features of its original, in their order, with these changes. Networks, photos, batches,
epochs and `lr_find` are small. Options have their defaults. A loop over folds or networks runs once, and of a notebook
with several Learners one is kept. A tracking service's callback is replaced by one that prints. `.cuda()` is left out.
Only a ResNet-18, EfficientNet-B0 or small MobileNet is pretrained. A call that fails in today's fastai is updated or
left out.
"""

import argparse
import importlib.util
import io
import json
import os
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from unittest.mock import patch

import fastai.vision.all as fastai
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import timm
from PIL import Image, ImageDraw
from torchvision.models import ResNet18_Weights

from rawtorch import InputError
from rawtorch.interop import port

PROGRAMS = Path(__file__).parent / "programs"
SHAPES = ["cross", "disc", "square"]
N_PHOTOS, N_TRAIN, N_TEST = 24, 18, 4


@dataclass(frozen=True)
class Attempt:
    program: str
    outcome: str  # proved, refused, differs or crashed; "ran" under fastai alone; "broken" if the program itself fails
    reason: str
    seconds: float


def draw_photo(rng, shape, colour):
    """A shape on noise, 32 to 48 pixels a side."""
    width, height = rng.integers(32, 49, 2)
    photo = Image.fromarray(rng.integers(90, 200, (height, width, 3), np.uint8))
    x, y, reach = width // 2 + rng.integers(-4, 5), height // 2 + rng.integers(-4, 5), rng.integers(7, 12)
    pen, box = ImageDraw.Draw(photo), (x - reach, y - reach, x + reach, y + reach)
    if shape == "disc":
        pen.ellipse(box, fill=colour)
    elif shape == "square":
        pen.rectangle(box, outline=colour, width=3)
    else:
        pen.line((x - reach, y, x + reach, y), fill=colour, width=4)
        pen.line((x, y - reach, x, y + reach), fill=colour, width=4)
    return photo


def draw_data(folder):
    """Write small data sets in the layouts that the programs expect.

    shapes/CLASS/                    three classes
    split/{train,valid,test}/CLASS/  three classes
    pair/{train,valid}/CLASS/        two classes
    pets/images/CLASS_N.jpg          three classes, of which one starts with a capital
    ages/NUMBER/                     a number in place of a class
    digits/{train,valid}/{0,1}/      grey and 32 pixels square; digits/pixels.csv has them as rows
    table/{train,test}/N.jpg         labelled by table/train.csv and table/test.csv; table/arrays/ has them as .npy
    """

    def save(photo, name):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        photo.save(folder / name)

    rng, rows, pixel_rows = np.random.default_rng(0), [], []
    (folder / "table/arrays").mkdir(parents=True)
    for n in range(N_PHOTOS):
        shape, colour = SHAPES[n % 3], ["blue", "red"][n % 2]
        part = "train" if n < N_TRAIN else "valid"
        photo = draw_photo(rng, shape, colour)
        save(photo, f"shapes/{shape}/{n}.jpg")
        save(photo, f"split/{part}/{shape}/{n}.jpg")
        save(photo, f"pets/images/{shape.replace('cross', 'Cross')}_{n}.jpg")
        save(photo, f"ages/{20 + 25 * (n % 3)}/{n}.jpg")
        save(photo, f"table/train/p{n}.jpg")
        np.save(folder / f"table/arrays/p{n}.npy", np.asarray(photo.convert("L").resize((32, 32)))[None])
        rows.append(
            {"id": f"p{n}", "file": f"p{n}.jpg", "label": shape, "colour": colour, "tags": f"{shape} {colour}"}
            | {"score": int(rng.integers(1, 100)), "is_valid": part == "valid", "fold": n // 6}
            | {name: int(name == shape) for name in SHAPES}
        )

        photo = draw_photo(rng, SHAPES[n % 2], "black")
        save(photo, f"pair/{part}/{SHAPES[n % 2]}/{n}.jpg")
        digit = photo.convert("L").resize((32, 32))
        save(digit, f"digits/{part}/{n % 2}/{n}.png")
        pixel_rows.append([n % 2, *digit.tobytes()])

    for n in range(N_TEST):
        photo = draw_photo(rng, SHAPES[n % 3], "red")
        save(photo, f"table/test/t{n}.jpg")
        save(photo, f"split/test/{SHAPES[n % 3]}/{n}.jpg")
    tests = [{"id": f"t{n}", "file": f"t{n}.jpg"} for n in range(N_TEST)]
    pd.DataFrame(rows).to_csv(folder / "table/train.csv", index=False)
    pd.DataFrame(tests).to_csv(folder / "table/test.csv", index=False)
    pd.DataFrame(pixel_rows).rename(columns={0: "label"}).to_csv(folder / "digits/pixels.csv", index=False)


@cache
def torchvision_weights(url):
    """timm serves torchvision's ResNet-18 under the same keys, so the benchmark needs only one source of weights."""
    if url != ResNet18_Weights.DEFAULT.url:
        raise ValueError(f"Of torchvision's pretrained networks the programs may use only resnet18, not {url}.")
    return timm.create_model("resnet18.tv_in1k", pretrained=True).state_dict()


@contextmanager
def sandbox():
    """A new working folder with the data in it, where a program runs quietly, seeded and in one process."""
    plt.switch_backend("agg")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        draw_data(folder / "data")
        stack.enter_context(chdir(folder))
        stack.enter_context(redirect_stdout(io.StringIO()))
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        stack.enter_context(patch.dict(os.environ, NO_ALBUMENTATIONS_UPDATE="1"))  # or it looks for a newer release
        stack.enter_context(patch.object(fastai.defaults, "cpus", 0))  # the loaders' default number of workers
        stack.enter_context(
            patch("torchvision.models._api.load_state_dict_from_url", lambda url, **_: torchvision_weights(url).copy())
        )
        stack.enter_context(patch("builtins.display", print, create=True))  # fastai's widgets expect a notebook's
        stack.callback(plt.close, "all")
        fastai.set_seed(0)
        yield folder


def load_program(file):
    """Run a program's top level. It stays in `sys.modules`, where pickle and `inspect` look for its definitions."""
    spec = importlib.util.spec_from_file_location(f"program_{file.stem}", file)
    program = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(program)
    return program


def describe_crash(error):
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(place.filename).name}:{place.lineno})"


def _outcome_and_reason(file, fastai_only, out):
    try:
        program = load_program(file)
        if fastai_only:
            program.train(program.learn)
            return "ran", ""
    except Exception as error:
        return "broken", describe_crash(error)
    try:
        port(program.learn, out, fit=program.train)
    except InputError as error:
        return "differs" if "parts from it" in str(error) else "refused", " ".join(str(error).split())
    except Exception as error:
        return "crashed", describe_crash(error)
    return "proved", ""


def find_programs(name):
    """The programs in a folder, or the one with that path or name."""
    path = Path(name)
    if path.is_dir():
        return sorted(path.resolve().glob("*.py"))
    for file in (path, PROGRAMS / f"{name}.py"):
        if file.is_file():
            return [file.resolve()]
    raise FileNotFoundError(f"{name} is not a file, a folder or the name of a program in {PROGRAMS}.")


def try_program(name, fastai_only=False):
    """Give one program, by its name or path, to `port`, or only to fastai."""
    (file,) = find_programs(name)
    start = time.perf_counter()
    with sandbox() as folder:
        outcome, reason = _outcome_and_reason(file, fastai_only, folder / "ported")
    return Attempt(file.stem, outcome, reason, round(time.perf_counter() - start, 1))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", nargs="*", default=[PROGRAMS], help="names, files or folders (default: all)")
    parser.add_argument("--fastai-only", action="store_true", help="only check that the programs run under fastai")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write the attempts there")
    arguments = parser.parse_args()
    try:
        files = [file for name in arguments.programs for file in find_programs(name)]
    except FileNotFoundError as error:
        parser.error(str(error))
    if not files:
        parser.error("That folder holds no programs.")

    attempts = []
    for file in files:
        attempt = try_program(file, arguments.fastai_only)
        print(f"{attempt.program:26} {attempt.outcome:8} {attempt.seconds:5.1f} s  {attempt.reason}", flush=True)
        attempts.append(attempt)

    counts, goal = Counter(attempt.outcome for attempt in attempts), "ran" if arguments.fastai_only else "proved"
    share = counts[goal] / len(attempts)
    others = "".join(f", {count} {outcome}" for outcome, count in counts.items() if outcome != goal)
    print(f"{counts[goal]} of {len(attempts)} {goal} ({share:.0%}){others}")
    if arguments.json:
        results = {"share": share, "counts": counts, "attempts": [asdict(attempt) for attempt in attempts]}
        arguments.json.write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    return 1 if counts["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
