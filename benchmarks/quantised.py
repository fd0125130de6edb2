"""What a probe loses by learning from features in int8. `run.py int8` runs it."""

import random
from pathlib import Path
from statistics import fmean

import folders
import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import Tensor, nn
from variants import Rows

import rawtorch
from rawtorch.fast.features import bears_int8, body_features
from rawtorch.fast.joined import feature_widths
from rawtorch.fast.probe import fit_probe
from rawtorch.reading.photos import read_photos
from rawtorch.reading.splits import deal_folds, make_split
from rawtorch.recipe import Reading, make_recipe
from rawtorch.workflows.runs import Run, plan_run

N_DRAWS = 8


def fixed_camera(folder: Path) -> Path:
    """400 noisy frames of one leaf. Every second has a brown spot of ten pixels somewhere."""
    rng, (leaf, _) = np.random.default_rng(0), folders.class_folders("beans", "train", 1)[0]
    scene = rawtorch.open_image(leaf).resize((260, 260))
    for number in range(400):
        left, top = rng.integers(0, 5, 2).tolist()
        frame, label = scene.crop((left, top, left + 256, top + 256)), "spotted" if number % 2 else "clean"
        if label == "spotted":
            ImageDraw.Draw(frame).circle(rng.integers(30, 226, 2).tolist(), 5, (90, 60, 30))
        pixels = np.asarray(frame) * rng.uniform(0.9, 1.1) + rng.normal(0, 3, (256, 256, 3))
        (folder / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / label / f"{number}.jpg", quality=92)
    return folder


def mean_accuracy(run: Run, learnt_from: Tensor, scored_on: Tensor) -> float:
    photos, classes, task = run.split.train, run.classifier.classes, run.classifier.task
    targets, widths = task.targets([photo.label for photo in photos], classes), feature_widths(run.classifier.model)
    head, accuracies = nn.Linear(learnt_from.shape[1], len(classes)), []
    for seed in range(N_DRAWS):
        rows = random.Random(seed).sample(range(len(photos)), len(photos))
        kept, held = rows[: len(rows) // 2], rows[len(rows) // 2 :]
        folds = deal_folds([photos[row] for row in kept], seed)
        fit_probe(head, learnt_from[kept], targets[kept], task, folds, widths=widths)
        accuracies.append(task.metric()(head(scored_on[held]), targets[held]))
    return fmean(accuracies)


def probes(work: Path) -> Rows:
    """The default model's probe, fitted on half of the photos and scored in float32 on the rest, over eight draws."""
    yield "Photos", "Learnt from float32", "Learnt from int8", "`train` takes"
    data = {
        "Pets' trainval": folders.link(work / "pets", folders.pets("trainval")),
        "beans": folders.link(work / "beans", folders.class_folders("beans", "train")),
        "cifar2": folders.link(work / "cifar2", folders.class_folders("cifar2", "train", 600)),
        "a drawn spot on one leaf, as from a fixed camera": fixed_camera(work / "camera"),
    }
    for name, folder in data.items():
        split = make_split(read_photos(folder, Reading(copies="exact")).photos, None, seed=0)
        run = plan_run(make_recipe(), Reading(), split, "cpu")
        given = run.classifier.model.get_submodule("body"), split.train, run.classifier.preprocessing
        exact, quick = body_features(*given), body_features(*given, torch.int8)
        scores = (f"{mean_accuracy(run, features, exact):.2%}" for features in (exact, quick))
        yield f"{name} ({len(exact):,})", *scores, "int8" if bears_int8(*given) else "float32"
