"""Whether the default preset finds a small subject at the side of a photo, beside the framing of format version 2.

    python benchmarks/framing.py [PROPORTIONS ...]

Each set has 120 pictures of bean leaves, 256 pixels high, with a cat or a dog of 88 pixels at the left or the right
edge. Guessing scores 50%. The accuracy is out of fold, and the mean of three ways to deal five folds. What the framing
does to ordinary photos is in `run.py pets_official`.
"""

import random
import sys
import tempfile
from fractions import Fraction
from pathlib import Path
from statistics import fmean

import folders
import torch
from PIL import Image
from sklearn.model_selection import StratifiedKFold
from torch import nn

from rawtorch import Preprocessing, open_image
from rawtorch.data.images import BY_ITSELF
from rawtorch.fast.features import body_features
from rawtorch.fast.joined import feature_widths
from rawtorch.fast.probe import fit_probe
from rawtorch.reading.inspection import Photo, inspect_photos
from rawtorch.reading.items import Item
from rawtorch.recipe import make_recipe
from rawtorch.saving.architecture import Architecture, build_model
from rawtorch.saving.old_formats.framing import input_of_version
from rawtorch.training.task import SingleLabel
from rawtorch.workflows.inputs import choose_input

HEIGHT, SIDE = 256, 88


def pets_at_the_side(folder: Path, proportions: Fraction) -> list[Photo]:
    dice, items = random.Random(0), []
    grounds = [photo for photo, _ in folders.class_folders("beans", "train", 100)]
    dice.shuffle(grounds)
    for species, is_cat in (("dog", False), ("cat", True)):
        for pet in dice.sample([p for p, _ in folders.pets("trainval") if p.name[0].isupper() == is_cat], 60):
            image = open_image(grounds.pop()).resize((round(HEIGHT * proportions), HEIGHT), Image.Resampling.BICUBIC)
            corner = dice.choice([0, image.width - SIDE]), dice.randrange(HEIGHT - SIDE)
            image.paste(open_image(pet).resize((SIDE, SIDE)), corner)
            items.append(Item(folder / f"{pet.stem}.png", species))
            image.save(items[-1].path)
    return [photo for photo in inspect_photos(items, BY_ITSELF) if isinstance(photo, Photo)]


def accuracy(photos: list[Photo], architecture: Architecture, preprocessing: Preprocessing) -> float:
    task, (body, head) = SingleLabel(), build_model(architecture, 2, pretrained=True).children()
    assert isinstance(head, nn.Linear)
    features = body_features(body, photos, preprocessing)
    targets, scores = torch.tensor([int(photo.label == "cat") for photo in photos]), []
    for seed in range(3):
        dealt = StratifiedKFold(5, shuffle=True, random_state=seed).split(features, targets)
        folds = [(kept.tolist(), held.tolist()) for kept, held in dealt]
        rows, logits = fit_probe(head, features, targets, task, folds, widths=feature_widths(body))
        scores.append(task.metric()(logits, targets[rows]))
    return fmean(scores)


if __name__ == "__main__":
    print("| Photos | Format 2 | Today |\n|---|---|---|")
    for name in sys.argv[1:] or ["4:3", "3:2", "16:9"]:
        with tempfile.TemporaryDirectory() as folder:
            photos = pets_at_the_side(Path(folder), Fraction(name.replace(":", "/")))
            inputs = input_of_version(2, make_recipe(), photos), choose_input(make_recipe(), photos)
            print(f"| {name} |", *(f"{accuracy(photos, *chosen):.1%} |" for chosen in inputs), flush=True)
