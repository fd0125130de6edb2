"""Run the benchmarks, and write the manual's page about them.

    python benchmarks/run.py [NAME ...]

Each benchmark replaces its own entry of nbs/manual/benchmarks.json. Keep the machine idle meanwhile.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import folders
import torch

import rawtorch
from rawtorch.course.competitions import kaggle_folder
from rawtorch.course.projects import LIONS_AND_CHEETAHS
from rawtorch.recipe import PRESETS, Recipe
from rawtorch.saving.backbones import local_weights

HERE = Path(__file__).parent
MANUAL = HERE.parent / "nbs" / "manual"
CANDIDATES = [Recipe.model, PRESETS["fast"]["model"], "efficientnet_b0.ra_in1k"]
SMALL = "mobilenetv3_small_100.lamb_in1k"
Figures = dict[str, Any]


def timed(*command: object, cache: Path | None = None) -> Figures:
    """A whole process's last line of JSON, with its time and peak memory. With no `cache` it gets an empty one."""
    print(*command, file=sys.stderr)
    with tempfile.TemporaryDirectory() as empty:
        began = time.perf_counter()
        environment = os.environ | {"RAWTORCH_CACHE": str(cache or empty)}
        process: Any = subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.PIPE, env=environment)
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        raise SystemExit(f"{command} failed.")
    gigabytes = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return json.loads(output.splitlines()[-1]) | {"seconds": round(seconds, 1), "gigabytes": round(gigabytes, 2)}


def brief(figures: Figures) -> Figures:
    """What the page needs. The score is that of the test photos, if there are any."""
    merged = figures | (figures.get("test") or {})
    return {key: merged[key] for key in ("accuracy", "n", "n_train", "seconds", "gigabytes") if key in merged}


def ours(folder: Path, *options: object, cache: Path | None = None) -> Figures:
    with tempfile.TemporaryDirectory() as out:
        return brief(timed("-m", "rawtorch", "train", folder, "--out", f"{out}/model", "--json", *options, cache=cache))


def theirs(plan: str, folder: Path, export: Path) -> Figures:
    return timed(HERE / "with_fastai.py", plan, folder, export)


def beans(work: Path) -> Figures:
    folder = folders.beans(work / "beans")
    return {
        "rawtorch default": ours(folder),
        "rawtorch fast": ours(folder, "--preset", "fast"),
        "fastai fine_tune(4)": theirs("fine_tune", folder, work / "export.pkl"),
    }


def pets_subset(work: Path) -> Figures:
    folder = folders.pets_subset(work / "subset")
    return {
        "rawtorch default": ours(folder),
        "rawtorch fast": ours(folder, "--preset", "fast"),
        "rawtorch resnet34, 4 epochs": ours(folder, "--model", "resnet34", "--epochs", 4, "--lr", 2e-3),
        "fastai fine_tune(4)": theirs("fine_tune", folder, work / "export.pkl"),
    }


def frozen(work: Path) -> Figures:
    """A frozen resnet34 on both sides."""
    folder = folders.pets_subset(work / "frozen")
    return {
        "rawtorch resnet34, head": ours(folder, "--model", "resnet34", "--epochs", 0),
        "fastai 5 frozen epochs": theirs("frozen", folder, work / "export.pkl"),
        "one pass": timed(HERE / "one_pass.py", folder),
    }


def predict(work: Path) -> Figures:
    """Both sides predict with the same weights. What those have learned makes no difference to the time."""
    export, model = work / "export.pkl", work / "converted"
    theirs("untrained", folders.pets_subset(work / "subset"), export)
    timed("-m", "rawtorch", "convert", export, "--out", model, "--json")
    unlabelled = folders.link(work / "unlabelled", folders.pets("test", 30))
    return {
        "rawtorch predict": brief(timed("-m", "rawtorch", "predict", model, unlabelled, "--json")),
        "fastai get_preds": theirs("predict", unlabelled, export),
    }


def pets_official(work: Path) -> Figures:
    """The default recipe on the official split. Then `cv` on spoiled labels."""
    cache = work / "features"
    runs = {
        "all of trainval": ours(folders.pets_official(work / "all", "valid")),
        "a fifth held out": ours(folders.pets_official(work / "most", "test"), cache=cache),
    }
    flipped = folders.pets_flipped(work / "flipped")
    results = timed("-m", "rawtorch", "cv", work / "flipped", "--out", work / "folds", "--json", cache=cache)
    suspects = {Path(suspect["file"]).name for suspect in results["suspects"]}
    counts = {"flipped": len(flipped), "suspects": len(suspects), "both": len(flipped & suspects)}
    return runs | {"wrong labels": counts}


def scale(work: Path) -> Figures:
    few = folders.link(work / "few", folders.pets("trainval", 17))
    many = folders.link(work / "many", folders.pets("trainval", 85) + folders.pets("test", 85))
    return {"few": ours(few, "--preset", "fast"), "ten times as many": ours(many, "--preset", "fast")}


def backbones(work: Path) -> Figures:
    """The default recipe with each candidate model. Training photos are all that it is given."""
    data = {
        "pets": folders.link(work / "pets", folders.pets("trainval", 30)),
        "beans": folders.link(work / "beans", folders.class_folders("beans", "train", 300)),
        "cifar2": folders.link(work / "cifar2", folders.class_folders("cifar2", "train", 600)),
    }
    options = "--valid-share", 0.5, "--no-report"
    return {
        model: {name: ours(folder, "--model", model, *options) for name, folder in data.items()} for model in CANDIDATES
    }


def lesson_16(work: Path) -> Figures:
    return timed(HERE / "full_lesson.py", "16_planes_and_cars")["scores"]


def lesson_17(work: Path) -> Figures:
    return timed(HERE / "full_lesson.py", "17_competition")["scores"]


def lions_cheetahs(work: Path) -> Figures:
    """Lesson 18's job, done by the commands."""
    folder = Path(os.environ.get("RAWTORCH_DATA", ""), "lions_cheetahs")
    folder = folder if folder.is_dir() else kaggle_folder(LIONS_AND_CHEETAHS)
    jobs = {job: brief(timed("-m", "rawtorch", job, folder, "--out", work / job, "--json")) for job in ("cv", "search")}
    return jobs | {"rawtorch best": ours(folder, "--preset", "best")}


def awkward(work: Path) -> Figures:
    """Data on which plain defaults go wrong. Only the scores of the test photos are kept, so nothing is timed."""

    def test_score(folder: Path, **options: Any) -> Any:
        return rawtorch.train(folder, **options).results.test  # type: ignore[attr-defined]

    def mean_of(scores: list[Any]) -> Figures:
        n = sum(score.n for score in scores)
        return {"accuracy": sum(score.value * score.n for score in scores) / n, "n": n}

    runs = {}
    for name, n_healthy, choice in (("default", 114, None), ("no weights", 114, False), ("6 healthy ones", 6, None)):
        draws = [folders.rare_rust(work / f"{name} {seed}", n_healthy, seed) for seed in range(3)]
        scores = [test_score(folder, model=SMALL, class_weights=choice) for folder in draws]
        found = sum(score.per_class["bean_rust"].recall for score in scores) / len(scores)
        runs[f"6 rusty leaves, {name}"] = mean_of(scores) | {"rust found": found}
    for side in (220, 150):
        for place, proportions in (("middle of a square", 1), ("end of 16:9", 16 / 9), ("end of 3:1", 3)):
            folder = folders.pets_at_one_end(work / f"long {side} {proportions}", proportions, side)
            runs[f"a pet of {side} pixels, {place}"] = mean_of([test_score(folder, model=SMALL)])
    folder = folders.pets_with_species(work / "species")
    runs["breed and species"] = mean_of([test_score(folder, labels=folder / "labels.csv", task="multi-label")])
    return runs


BENCHMARKS: list[Callable[[Path], Figures]] = [
    *(frozen, predict, pets_subset, beans, pets_official, scale, awkward),
    *(backbones, lesson_16, lesson_17, lions_cheetahs),
]


def machine() -> str:
    processor = torch.cuda.get_device_name() if torch.cuda.is_available() else torch.backends.cpu.get_cpu_capability()
    return f"{os.cpu_count()} {platform.machine()} cores, {processor}, torch {torch.__version__.partition('+')[0]}"


def main() -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", metavar="NAME", nargs="*", help=f"any of {', '.join(by_name)} (default: all)")
    chosen = [by_name[name] for name in parser.parse_args().names or by_name]
    for name in (*CANDIDATES, "resnet34"):
        local_weights(name)  # no run is timed with a download in it

    path = MANUAL / "benchmarks.json"
    for benchmark in chosen:
        with tempfile.TemporaryDirectory() as work:
            entry = benchmark(Path(work)) | {"machine": machine()}
        results = json.loads(path.read_text()) if path.exists() else {}
        path.write_text(json.dumps(results | {benchmark.__name__: entry}, indent=2) + "\n")
    page = ["--to", "notebook", "--inplace", "--execute", "--ExecutePreprocessor.record_timing=False"]
    subprocess.run([sys.executable, "-m", "nbconvert", MANUAL / "benchmarks.ipynb", *page], check=True)


if __name__ == "__main__":
    main()
