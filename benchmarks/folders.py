"""The photos of each benchmark, as folders of links that fastai and rawtorch both read."""

import random
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from rawtorch import label_from_name, open_image
from rawtorch.data.known import known_folder


def link(folder: Path, labelled: Iterable[tuple[Path, str]]) -> Path:
    for photo, label in labelled:
        (folder / label).mkdir(parents=True, exist_ok=True)
        (folder / label / photo.name).symlink_to(photo.resolve())
    return folder


def pets(side: str, n_each: int | None = None) -> list[tuple[Path, str]]:
    """The official "trainval" or "test" photos with their breeds, or a seeded choice of each breed's."""
    images = known_folder("pets")
    listing = images.parent / "annotations" / f"{side}.txt"
    if not listing.exists():
        raise SystemExit(f"The official split is missing: unpack the data set's annotations.tar.gz beside {images}.")
    breeds = defaultdict(list)
    for line in listing.read_text().splitlines():
        photo = images / f"{line.split()[0]}.jpg"
        breeds[label_from_name(photo)].append(photo)
    dice = random.Random(0)
    return [(p, breed) for breed, photos in breeds.items() for p in dice.sample(photos, n_each or len(photos))]


def pets_subset(folder: Path) -> Path:
    link(folder / "train", pets("trainval", 16))
    link(folder / "valid", pets("test", 10))
    return folder


def pets_official(folder: Path) -> Path:
    link(folder / "train", pets("trainval"))
    link(folder / "test", pets("test"))
    return folder


def class_folders(name: str, side: str, n_each: int | None = None) -> list[tuple[Path, str]]:
    """One side of a known data set that has a folder for each class, or a seeded choice of each class's photos."""
    classes = {folder.name: sorted(folder.iterdir()) for folder in sorted((known_folder(name) / side).glob("*/"))}
    dice = random.Random(0)
    return [(p, label) for label, photos in classes.items() for p in dice.sample(photos, n_each or len(photos))]


def beans(folder: Path) -> Path:
    """The test photos serve as `valid`, the only name that fastai scores. They choose nothing on either side."""
    link(folder / "train", class_folders("beans", "train"))
    link(folder / "valid", class_folders("beans", "test"))
    return folder


def pets_flipped(folder: Path) -> set[str]:
    """Make the trainval photos with one label in twenty changed at random, and return those photos' names."""
    labelled, dice = pets("trainval"), random.Random(0)
    breeds = sorted({breed for _, breed in labelled})
    flipped = {photo.name for photo, _ in dice.sample(labelled, len(labelled) // 20)}
    link(
        folder, ((p, dice.choice([b for b in breeds if b != own]) if p.name in flipped else own) for p, own in labelled)
    )
    return flipped


def rare_rust(folder: Path, n_healthy: int, seed: int) -> Path:
    """So many healthy bean leaves and six rusty ones to train on, and a hundred others of each to test on."""
    dice = random.Random(seed)
    for label, n_train in (("healthy", n_healthy), ("bean_rust", 6)):
        photos = dice.sample([pair for pair in class_folders("beans", "train") if pair[1] == label], 214)
        link(folder / "test", photos[:100])
        link(folder / "train", photos[100 : 100 + n_train])
    return folder


def pets_at_one_end(folder: Path, proportions: float, side: int) -> Path:
    """Pictures of bean leaves, 256 pixels high, with a cat or a dog at one end or, of a square, in the middle."""
    dice = random.Random(0)
    grounds = [photo for photo, _ in class_folders("beans", "train", 100)]
    dice.shuffle(grounds)
    for split, source, n_each in (("train", "trainval", 80), ("test", "test", 60)):
        for species, is_cat in (("cat", True), ("dog", False)):
            (folder / split / species).mkdir(parents=True)
            for photo in dice.sample([p for p, _ in pets(source) if p.name[0].isupper() == is_cat], n_each):
                image = open_image(grounds.pop()).resize((round(256 * proportions), 256), Image.Resampling.BICUBIC)
                top = (256 - side) // 2
                left = dice.choice([0, image.width - side] if proportions > 1 else [top, top])
                image.paste(open_image(photo).resize((side, side)), (left, top))
                image.save(folder / split / species / photo.name, quality=90)
    return folder


def pets_with_species(folder: Path) -> Path:
    """Six breeds in one folder, with a sheet that labels them like "pug dog"."""
    breeds = ("beagle", "bengal", "persian", "pug", "samoyed", "sphynx")
    rows = ["file,label,split"]
    for split, source, n_each in (("train", "trainval", 30), ("test", "test", 20)):
        for photo, breed in pets(source, n_each):
            if breed in breeds:
                link(folder, [(photo, "photos")])
                rows.append(f"{photo.name},{breed} {'cat' if photo.name[0].isupper() else 'dog'},{split}")
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder
