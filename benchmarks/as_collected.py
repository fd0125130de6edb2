"""Tables of how the defaults fare on data as people collect it. `run.py collected` runs them."""

import random
from pathlib import Path
from statistics import fmean

import folders
from PIL import Image
from variants import Rows

import rawtorch


def leaves(side: str, n_each: int | None = None) -> list[tuple[Path, str]]:
    """Bean leaves, as healthy or diseased."""
    labelled = folders.class_folders("beans", side, n_each)
    return [(photo, label if label == "healthy" else "diseased") for photo, label in labelled]


def fields(n: int) -> list[Image.Image]:
    """Stand-ins for wide shots: mosaics of twelve test leaves, of which one is diseased."""
    dice, mosaics = random.Random(0), []
    healthy, diseased = (
        [photo for photo, label in leaves("test") if label == kind] for kind in ("healthy", "diseased")
    )
    for _ in range(n):
        mosaic, tiles = Image.new("RGB", (1024, 768)), [*dice.sample(healthy, 11), dice.choice(diseased)]
        dice.shuffle(tiles)
        for place, tile in enumerate(tiles):
            mosaic.paste(rawtorch.open_image(tile).resize((256, 256)), (256 * (place % 4), 256 * (place // 4)))
        mosaics.append(mosaic)
    return mosaics


def unfamiliar(work: Path) -> Rows:
    """The share of photos that are flagged as unfamiliar by a healthy-or-diseased model of 150 bean leaves."""
    yield "Recipe", "128 new leaves", "60 pets", "40 mosaics of twelve leaves"
    folder = folders.link(work, leaves("train", 50))
    pets = random.Random(0).sample([photo for photo, _ in folders.pets("test")], 60)
    tried = [photo for photo, _ in leaves("test")], pets, fields(40)
    recipes = {
        "default": {},
        "`--epochs 2`": {"epochs": 2},
        "`--preset fast`": {"preset": "fast"},
        "`--model resnet18 --head fastai --epochs 2`": {"model": "resnet18", "head": "fastai", "epochs": 2},
    }
    for name, options in recipes.items():
        classifier = rawtorch.train(folder, **options)
        yield name, *(f"{fmean(bool(p.unfamiliar) for p in classifier.predict(photos)):.0%}" for photos in tried)


def small_classes(work: Path) -> Rows:
    """Bean leaves with a small class, trained by default and scored on the test leaves of their classes."""
    yield "Training photos", "Class weights", "Headline, out of fold", "Accuracy on the test leaves"
    three = folders.class_folders("beans", "train", 41)
    usual, spare = [row for n, row in enumerate(three) if n % 41], three[::41]
    many = folders.class_folders("beans", "train", 150)
    rust, healthy = ([row for row in many if row[1] == label] for label in ("bean_rust", "healthy"))
    sets = {
        "3 × 40": usual,
        "3 × 40, and 2 in `unsure`": usual + [(photo, "unsure") for photo, _ in spare[:2]],
        "150 healthy, 8 rusty": healthy + rust[:8],
    }
    for number, (name, labelled) in enumerate(sets.items()):
        classes = {label for _, label in labelled}
        folders.link(work / f"{number}" / "train", labelled)
        folders.link(
            work / f"{number}" / "test", [r for r in folders.class_folders("beans", "test") if r[1] in classes]
        )
        classifier = rawtorch.train(work / f"{number}")
        metric, value, _ = classifier.results.score.headline()
        weighted = "yes" if classifier.recipe.class_weights else "no"
        yield name, weighted, f"{metric} {value:.1%}", f"{classifier.results.test.value:.1%}"


def patients(work: Path) -> Rows:
    """20 Pets breeds as `class/patient/`, with nine photos each and a meaningless class, with `--preset fast`."""
    yield "Options", "Groups", "Accuracy", "95% interval"
    labelled = folders.pets("trainval", 9)
    breeds = random.Random(0).sample(sorted({breed for _, breed in labelled}), 20)
    folders.link(work, [(p, f"{'ab'[breeds.index(breed) % 2]}/{breed}") for p, breed in labelled if breed in breeds])
    for name, options in {"default": {}, "`--group none`": {"group": "none"}}.items():
        score = rawtorch.train(work, preset="fast", **options).results.score
        yield name, score.n_groups, f"{score.value:.1%}", "{:.0%} to {:.0%}".format(*score.interval)


TABLES = unfamiliar, small_classes, patients
