"""Run the benchmarks, and write the manual's page about them.

    python benchmarks/run.py [NAME ...] [--only RUN]

Each run replaces its own entry for this kind of machine in nbs/manual/benchmarks.json as soon as it ends. Keep the
machine idle meanwhile.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

import as_collected
import folders
import variants
from timing import HERE, Figures, brief, machine, ours, theirs, timed

import rawtorch
from rawtorch.course.competitions import kaggle_folder
from rawtorch.course.projects import LIONS_AND_CHEETAHS
from rawtorch.data.known import known_folder
from rawtorch.recipe import PRESETS, body_names
from rawtorch.saving.backbones import local_weights

MANUAL = HERE.parent / "nbs" / "manual"
SMALL = "mobilenetv3_small_100.lamb_in1k"
Runs = dict[str, Callable[[], Figures]]  # a benchmark makes its folders, and returns its runs by name


def with_each_body(folder: Path, preset: str, work: Path) -> Figures:
    """A preset's run, and then what each of its bodies scores alone. The first leaves its features in the cache."""
    cache, model = work / f"{preset} cache", work / f"{preset} model"
    figures = ours(folder, "--preset", preset, cache=cache, out=model)
    return timed(HERE / "each_body.py", model, folder, cache=cache) | figures


def beans(work: Path) -> Runs:
    folder = folders.beans(work / "beans")
    return {
        "rawtorch default": partial(with_each_body, folder, "balanced", work),
        "rawtorch fast": partial(ours, folder, "--preset", "fast"),
        "rawtorch best": partial(with_each_body, folder, "best", work),
        "fastai fine_tune(4)": partial(theirs, "fine_tune", folder, work / "export.pkl"),
    }


def pets_subset(work: Path) -> Runs:
    folder = folders.pets_subset(work / "subset")
    return {
        "rawtorch default": partial(ours, folder),
        "rawtorch fast": partial(ours, folder, "--preset", "fast"),
        "rawtorch resnet34, 4 epochs": partial(ours, folder, "--model", "resnet34", "--epochs", 4, "--lr", 2e-3),
        "fastai fine_tune(4)": partial(theirs, "fine_tune", folder, work / "export.pkl"),
    }


def frozen(work: Path) -> Runs:
    """A frozen resnet34 on both sides."""
    folder = folders.pets_subset(work / "frozen")
    return {
        "rawtorch resnet34, head": partial(ours, folder, "--model", "resnet34"),
        "one pass": partial(timed, HERE / "one_pass.py", folder),
        "fastai 5 frozen epochs": partial(theirs, "frozen", folder, work / "export.pkl"),
    }


def predict(work: Path) -> Runs:
    """Both sides predict with the same weights. What those have learned makes no difference to the time."""
    export, model = work / "export.pkl", work / "converted"
    theirs("untrained", folders.pets_subset(work / "subset"), export)
    timed("-m", "rawtorch", "convert", export, "--out", model, "--json")
    unlabelled = folders.link(work / "unlabelled", folders.pets("test", 30))
    return {
        "rawtorch predict": lambda: brief(timed("-m", "rawtorch", "predict", model, unlabelled, "--json")),
        "fastai get_preds": partial(theirs, "predict", unlabelled, export),
    }


def pets_official(work: Path) -> Runs:
    """All of trainval with nothing held out, scored on the official test. Then the same photos with spoiled labels."""
    folder = folders.pets_official(work / "official")

    def wrong_labels() -> Figures:
        flipped = folders.pets_flipped(work / "flipped")
        command = "-m", "rawtorch", "train", work / "flipped", "--out", work / "flipped model", "--json"
        suspects = {Path(row["file"]).name for row in timed(*command, cache=work / "balanced cache")["suspects"]}
        return {"flipped": len(flipped), "suspects": len(suspects), "both": len(flipped & suspects)}

    return {
        "rawtorch default": partial(with_each_body, folder, "balanced", work),
        "rawtorch default, wrong labels": wrong_labels,
        "rawtorch best": partial(with_each_body, folder, "best", work),
    }


def thumbnails(work: Path) -> Runs:
    folder = folders.link(work / "cifar2" / "train", folders.class_folders("cifar2", "train", 600))
    folders.link(work / "cifar2" / "test", folders.class_folders("cifar2", "test", 100))
    return {"rawtorch default": partial(with_each_body, folder.parent, "balanced", work)}


def scale(work: Path) -> Runs:
    few = folders.link(work / "few", folders.pets("trainval", 17))
    many = folders.link(work / "many", folders.pets("trainval", 85) + folders.pets("test", 85))
    return {
        "few": partial(ours, few, "--preset", "fast"),
        "ten times as many": partial(ours, many, "--preset", "fast"),
    }


def lessons(work: Path) -> Runs:
    names = "16_planes_and_cars", "17_competition"
    return {name: partial(timed, HERE / "full_lesson.py", name) for name in names}


def lions_cheetahs(work: Path) -> Runs:
    """Lesson 18's job, done by the commands."""
    folder = Path(os.environ.get("RAWTORCH_DATA", ""), "lions_cheetahs")
    folder = folder if folder.is_dir() else kaggle_folder(LIONS_AND_CHEETAHS)

    def figures_of(job: str) -> Figures:
        return brief(timed("-m", "rawtorch", job, folder, "--out", work / job, "--json"))

    return {job: partial(figures_of, job) for job in ("train", "cv", "search")}


def awkward(work: Path) -> Runs:
    """Data on which plain defaults go wrong. Only the scores of the test photos are kept, so nothing is timed."""

    def test_score(folder: Path, **options: Any) -> Any:
        return rawtorch.train(folder, **options).results.test  # type: ignore[attr-defined]

    def mean_of(scores: list[Any]) -> Figures:
        n = sum(score.n for score in scores)
        return {"accuracy": sum(score.value * score.n for score in scores) / n, "n": n}

    def rare_class(n_healthy: int, choice: bool | None) -> Figures:
        draws = [folders.rare_rust(work / f"{n_healthy} {choice} {seed}", n_healthy, seed) for seed in range(3)]
        scores = [test_score(folder, model=SMALL, class_weights=choice) for folder in draws]
        return mean_of(scores) | {"rust found": sum(s.per_class["bean_rust"].recall for s in scores) / len(scores)}

    def long_photos(side: int, proportions: float) -> Figures:
        folder = folders.pets_at_one_end(work / f"long {side} {proportions}", proportions, side)
        return mean_of([test_score(folder, model=SMALL)])

    def several_labels() -> Figures:
        folder = folders.pets_with_species(work / "species")
        return mean_of([test_score(folder, labels=folder / "labels.csv", task="multi-label")])

    runs: Runs = {}
    for name, n_healthy, choice in (("default", 114, None), ("no weights", 114, False), ("6 healthy ones", 6, None)):
        runs[f"6 rusty leaves, {name}"] = partial(rare_class, n_healthy, choice)
    for side in (220, 150):
        for place, proportions in (("middle of a square", 1), ("end of 16:9", 16 / 9), ("end of 3:1", 3)):
            runs[f"a pet of {side} pixels, {place}"] = partial(long_photos, side, proportions)
    return runs | {"breed and species": several_labels}


def tables(measures: Iterable[Callable[[Path], variants.Rows]], work: Path) -> Runs:
    def table_of(measure: Callable[[Path], variants.Rows]) -> Figures:
        return {"about": measure.__doc__, "rows": list(measure(work / measure.__name__))}

    return {measure.__name__: partial(table_of, measure) for measure in measures}


def copies(work: Path) -> Runs:
    return tables(variants.TABLES, work)


def collected(work: Path) -> Runs:
    return tables(as_collected.TABLES, work)


def classic(work: Path) -> Runs:
    """The classic recipe. It also scores any originals that RAWTORCH_DATA has in pets_fullsize."""
    originals = Path(os.environ.get("RAWTORCH_DATA", ""), "pets_fullsize")
    options = ["--full-size", originals] if originals.is_dir() else []
    return {"all of Pets": lambda: {"scores": timed(HERE / "classic.py", known_folder("pets"), *options)["scores"]}}


BENCHMARKS: list[Callable[[Path], Runs]] = [
    *(frozen, predict, pets_subset, beans, pets_official, thumbnails, scale),
    *(awkward, copies, collected, lions_cheetahs, lessons, classic),
]


def record(benchmark: str, run: str, figures: Figures) -> None:
    path = MANUAL / "benchmarks.json"
    results = json.loads(path.read_text())
    results.setdefault(machine(), {}).setdefault(benchmark, {})[run] = figures | {"version": rawtorch.__version__}
    path.write_text(json.dumps(results, indent=2) + "\n")


def main() -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", metavar="NAME", nargs="*", help=f"any of {', '.join(by_name)} (default: all)")
    parser.add_argument(
        "--only", metavar="RUN", action="append", help="just this run, such as 'rawtorch best'; repeatable"
    )
    args = parser.parse_args()
    for model in ("resnet34", *(preset["model"] for preset in PRESETS.values())):
        for name in body_names(model):
            local_weights(name)  # no run is timed with a download in it

    for benchmark in [by_name[name] for name in args.names or by_name]:
        with tempfile.TemporaryDirectory() as work:
            for name, run in benchmark(Path(work)).items():
                if args.only is None or name in args.only:
                    record(benchmark.__name__, name, run())
    page = ["--to", "notebook", "--inplace", "--execute", "--ExecutePreprocessor.record_timing=False"]
    subprocess.run([sys.executable, "-m", "nbconvert", MANUAL / "benchmarks.ipynb", *page], check=True)


if __name__ == "__main__":
    main()
