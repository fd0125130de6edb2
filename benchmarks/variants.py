"""How copies, variants, look-alikes and unusual files are handled. Each function yields the rows of a table."""

import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import folders
import numpy as np
from PIL import Image

import rawtorch
from rawtorch.data.known import known_folder
from rawtorch.reading.photos import fingerprints, read_photos, with_families
from rawtorch.reading.splits import make_split, seen_families
from rawtorch.recipe import Reading

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import pictures  # the tests make the same changes, to drawn pictures

OPTIONS = {"model": "mobilenetv3_small_100.lamb_in1k", "report": False}
Rows = Iterator[tuple[object, ...]]


def some_pets(n: int) -> list[Image.Image]:
    return [rawtorch.open_image(path) for path, _ in random.Random(0).sample(folders.pets("trainval"), n)]


def store(folder: Path, images: list[Image.Image], name: object = "", classes: str = "ab") -> Path:
    """The images take turns among the classes."""
    for number, image in enumerate(images):
        pictures.save(image, folder / classes[number % len(classes)] / f"{number}-{name}.jpg", quality=85)
    return folder


def leaks(work: Path) -> Rows:
    """40 Pets photos with meaningless labels, in three versions each. An honest score is about 50%."""
    yield "Change", "Families", "cv", "cv with --copies exact"
    photos, rng = some_pets(40), np.random.default_rng(0)
    for change in pictures.CHANGES:
        folder = store(work / change.__name__, [change(p, rng) if change is pictures.mixed else p for p in photos])
        for turn in range(2):
            store(folder, [change(photo, rng) for photo in photos], turn)
        scores = [rawtorch.cv(folder, copies=copies, **OPTIONS).results["accuracy"] for copies in ("similar", "exact")]
        yield change.__name__, len({p.family for p in read_photos(folder).photos}), *(f"{s:.0%}" for s in scores)


def leaves(work: Path) -> Rows:
    """39 bean leaves in three mixed versions each. The estimate should be close to the score on new photos."""
    yield "Copies", "cv", "The 128 test photos"
    rng = np.random.default_rng(0)
    for path, label in folders.class_folders("beans", "train", 13):
        for turn in range(3):
            pictures.save(pictures.mixed(rawtorch.open_image(path), rng), work / label / f"{turn} {path.name}")
    for copies in ("similar", "exact"):
        classifier = rawtorch.cv(work, copies=copies, **OPTIONS)
        on_new = rawtorch.evaluate(classifier, known_folder("beans") / "test")
        yield copies, f"{classifier.results['accuracy']:.0%}", f"{on_new['accuracy']:.0%}"


def recognition(work: Path) -> Rows:
    """Variants of 200 photos, looked up among the fingerprints of all 3,680 of Pets' trainval."""
    yield "Change", "Recognised"
    seen = {"train": fingerprints(read_photos(folders.link(work / "all", folders.pets("trainval"))).photos)}
    photos, rng = some_pets(200), np.random.default_rng(0)
    for change in pictures.CHANGES:
        variants = read_photos(store(work / change.__name__, [change(photo, rng) for photo in photos])).photos
        found = seen_families(variants, seen, "train", "similar")
        yield change.__name__, sum(variant.family in found for variant in variants)


def links(work: Path) -> Rows:
    """Whole data sets as they are, with their own splits. A family with several labels is likely a false link."""
    yield "Data", "Photos", "In families", "Largest", "Families with several labels", "Left out", "CPU ms a photo"
    pets = folders.pets_official(work / "pets")
    for name, folder in {"pets": pets, "beans": known_folder("beans"), "cifar2": known_folder("cifar2")}.items():
        began = time.process_time()
        photos = read_photos(folder).photos
        cost = 1000 * (time.process_time() - began) / len(photos)
        sizes = Counter(photo.family for photo in photos)
        labels = Counter(family for family, _ in {(photo.family, photo.label) for photo in photos})
        linked, mixed = sum(n for n in sizes.values() if n > 1), sum(n > 1 for n in labels.values())
        left_out = len(make_split(photos, 0.2, seed=0).leaked)
        yield name, len(photos), linked, max(sizes.values()), mixed, left_out, f"{cost:.1f}"


def look_alikes(work: Path) -> Rows:
    """Different photos that look alike, and as many new ones for `evaluate`."""
    yield "Data", "Photos", "Copies", "Photos scored in training", "New photos scored", "Accuracy on those"
    ground, rng = some_pets(1)[0].resize((256, 256)), np.random.default_rng(0)
    kinds = {
        "frames, a 20 px spot": (60, "ab", lambda n: pictures.frame(ground, rng, 20 * (n % 2))),
        "frames, an 8 px spot": (60, "ab", lambda n: pictures.frame(ground, rng, 8 * (n % 2))),
        "spectrograms": (90, "abc", lambda n: pictures.spectrogram(rng, 20 + 18 * (n % 3), sigma=10)),
    }
    for name, (n, classes, make) in kinds.items():
        old, new = (store(work / name / part, list(map(make, range(n))), classes=classes) for part in ("old", "new"))
        classifier = rawtorch.train(old, **OPTIONS)
        scores, n_copies = rawtorch.evaluate(classifier, new), sum(map(len, read_photos(old).copies))
        yield name, n, n_copies, classifier.results["n_valid"], scores["n"], f"{scores['accuracy']:.0%}"


def bursts(work: Path) -> Rows:
    """20 Pets photos as bursts of 12 frames, with meaningless labels, and 3 further frames of each in `valid`."""
    yield "Task", "Families", "Further frames left out", "Score", "Score with --copies exact"
    rng = np.random.default_rng(0)
    frames = [(f"{scene}-{shot}.jpg", scene, shot) for scene in range(20) for shot in range(15)]
    scenes, numbers, tags = some_pets(20), rng.uniform(0, 60, 20), rng.permuted([list("abcde")] * 20, axis=1)
    for name, scene, _ in frames:
        pictures.save(pictures.shaken(scenes[scene], rng), work / "photos" / name, quality=90)
    labels = {
        "single-label": lambda scene: f"class{scene % 10}",
        "regression": lambda scene: f"{numbers[scene] + rng.normal():.3f}",
        "multi-label": lambda scene: " ".join(tags[scene, :2]),
    }
    for task, label in labels.items():
        rows = [f"{name},{label(scene)},{'train' if shot < 12 else 'valid'}" for name, scene, shot in frames]
        (work / "all.csv").write_text("\n".join(["file,label,split", *rows]))
        (work / "train.csv").write_text("\n".join(["file,label,split", *(row for row in rows if "train" in row)]))
        photos = read_photos(work, Reading(labels=work / "all.csv", task=task)).photos
        options = OPTIONS | {"labels": work / "train.csv", "task": task}
        scores = [rawtorch.train(work, copies=copies, **options).results.score for copies in ("similar", "exact")]
        headlines = [f"{score.headline()[0]} {score.format(score.headline()[1])}" for score in scores]
        yield task, len({p.family for p in photos}), len(make_split(photos, 0.2, seed=0).leaked), *headlines


def growth(work: Path) -> Rows:
    """The search for variants among near-identical frames. Those with their spot in the same place are a family."""
    yield "Frames", "Families", "CPU seconds"
    ground, rng = some_pets(1)[0].resize((96, 96)), np.random.default_rng(0)
    photos = read_photos(store(work, [pictures.frame(ground, rng, 3 * (n % 2)) for n in range(10_000)])).photos
    for chosen in (photos[::10], photos):
        began = time.process_time()
        families = {photo.family for photo in with_families(chosen, "similar")}
        yield len(chosen), len(families), f"{time.process_time() - began:.1f}"


def depths(work: Path) -> Rows:
    """30 grey photos each of four breeds, stored in several ways."""
    yield "Stored as", "cv"
    breeds = ("bengal", "persian", "pug", "samoyed")
    chosen = [(path, breed) for path, breed in folders.pets("trainval", 30) if breed in breeds]
    kinds = {"8 bits": (255, "u1"), "10 bits": (1023, "u2"), "12 bits": (4095, "u2"), "floats to 255": (255, "f4")}
    for name, (white, dtype) in kinds.items():
        for path, breed in chosen:
            values = np.asarray(rawtorch.open_image(path).convert("L")) * (white / 255)
            pictures.save(Image.fromarray(values.astype(dtype)), work / name / breed / f"{path.stem}.tif")
        yield name, f"{rawtorch.cv(work / name, **OPTIONS).results['accuracy']:.1%}"


TABLES = leaks, leaves, recognition, links, look_alikes, bursts, growth, depths
