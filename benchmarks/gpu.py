"""Time resnet34's fine_tune(4) with fastai in mixed precision and with rawtorch, and print one row of a table.

    python benchmarks/gpu.py [--photos N]

It draws its own pictures, as JPEGs of the size of the Pets photos, and downloads only resnet34's weights.
"""

import argparse
import random
import tempfile
from pathlib import Path

import torch
from timing import Figures, machine, ours, theirs

import rawtorch
from rawtorch.data.known import OUTLINES, draw_picture
from rawtorch.saving.backbones import local_weights

SHORT_SIDE = 375
LIKE_FASTAI = "--model", "resnet34", "--head", "fastai", "--epochs", 4, "--batch-size", 64, "--augment", "crop"


def draw_photos(folder: Path, n_photos: int) -> Path:
    """So many of the built-in kind of picture, a fifth of them to validate on."""
    dice = random.Random(0)
    for number in range(n_photos // len(OUTLINES)):
        for shape in OUTLINES:
            picture = draw_picture(shape, dice)
            scale = SHORT_SIDE / min(picture.size)
            path = folder / ("valid" if number % 5 == 0 else "train") / shape / f"{number}.jpg"
            path.parent.mkdir(parents=True, exist_ok=True)
            picture.resize((round(scale * picture.width), round(scale * picture.height))).save(path, quality=95)
    return folder


def describe(run: Figures) -> str:
    return f"{run['seconds']:.0f} s, {run['accuracy']:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--photos", type=int, help="how many to draw, 100 or more (default: 7,390, as Pets has)")
    n_photos = parser.parse_args().photos
    if n_photos is None and not torch.cuda.is_available():
        parser.error("there is no CUDA device, and a CPU would need hours; give --photos 100 to try it all the same")
    if n_photos is not None and n_photos < 100:
        parser.error("fewer than 100 photos do not fill a batch")
    n_photos = n_photos or 7390

    local_weights("resnet34")  # no run is timed with a download in it
    with tempfile.TemporaryDirectory() as work:
        folder = draw_photos(Path(work, "photos"), n_photos)
        fastai, own = theirs("fine_tune", folder, Path(work, "export.pkl")), ours(folder, *LIKE_FASTAI)
    row = f"{machine()}, rawtorch {rawtorch.__version__}", f"{n_photos:,}", describe(fastai), describe(own)
    print("| Machine | Photos | fastai | rawtorch | Times as fast |\n|---|---|---|---|---|")
    print(f"| {' | '.join(row)} | {fastai['seconds'] / own['seconds']:.1f} |")


if __name__ == "__main__":
    main()
