"""Run the benchmarks, and write the manual's page about them.

    python benchmarks/run.py [NAME ...] [--only RUN]

Each run replaces its own entry in nbs/manual/benchmarks.json as soon as it ends. Keep the
machine idle meanwhile.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import as_collected
import commands
import folders
import quantised
import variants
from timing import HERE, Figures, Runs, brief, machine, ours, theirs, timed

import rawtorch
from rawtorch.course.competitions import kaggle_folder
from rawtorch.course.projects import LIONS_AND_CHEETAHS
from rawtorch.data.known import known_folder
from rawtorch.recipe import PRESETS, body_names
from rawtorch.saving.backbones import local_weights
from rawtorch.scripts import finished_scripts, lesson_scripts

MANUAL = HERE.parent / "nbs" / "manual"
SMALL = "mobilenetv3_small_100.lamb_in1k"
# As on a processor with neither AVX-512 nor bfloat16: both sides' libraries are told to use none.
AVX2 = {
    "ATEN_CPU_CAPABILITY": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
}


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


def pets_subset(work: Path, n_runs: int = 3) -> Runs:
    """Training, and then predicting on both sides with the weights that fastai has trained."""
    folder, export = folders.pets_subset(work / "subset"), work / "export.pkl"
    unlabelled = folders.link(work / "unlabelled", folders.pets("test", 30))

    def train(*options: object) -> Figures:
        """The run with the median time. A busy minute on a shared machine would decide a single short one."""
        runs = [ours(folder, *options) for _ in range(n_runs)]
        print("seconds:", *(run["seconds"] for run in runs), file=sys.stderr)
        return sorted(runs, key=lambda run: run["seconds"])[n_runs // 2]

    def predict(allows_16_bits: bool) -> Figures:
        model = work / f"converted {allows_16_bits}"
        timed("-m", "rawtorch", "convert", export, "--out", model, "--json")
        replace(rawtorch.load(model), allows_16_bits=allows_16_bits).save(model, overwrite=True)
        return brief(timed("-m", "rawtorch", "predict", model, unlabelled, "--json"))

    return {
        "rawtorch default": train,
        "rawtorch fast": partial(train, "--preset", "fast"),
        "rawtorch resnet34, 4 epochs": partial(train, "--model", "resnet34", "--epochs", 4),
        "fastai fine_tune(4)": partial(theirs, "fine_tune", folder, export),
        "fastai get_preds": partial(theirs, "predict", unlabelled, export),
        "rawtorch predict": partial(predict, True),
        "rawtorch predict, float32": partial(predict, False),
    }


def avx2_only(work: Path) -> Runs:
    """`pets_subset` with AVX2 alone. VNNI, which some such processors have, matters only to int8."""
    runs = pets_subset(work, n_runs=1)
    del runs["rawtorch predict, float32"]  # as all of them are
    runs["rawtorch default, with VNNI"] = patch.dict(os.environ, ONEDNN_MAX_CPU_ISA="AVX2_VNNI")(
        runs["rawtorch default"]
    )
    runs["rawtorch default, float32"] = partial(ours, work / "subset", "--precision", "fp32")
    return {name: patch.dict(os.environ, AVX2)(run) for name, run in runs.items()}


def scripts(work: Path) -> Runs:
    """The reader's train.py before and after the swaps, and a Learner before and after `port`."""
    breeds = [pair for pair in folders.pets("trainval", 60) if pair[1] in ("beagle", "bengal", "persian", "pug")]
    folder, learner = folders.link(work / "photos", breeds), HERE / "with_learner.py"

    def train_py(text: str, *options: object) -> Figures:
        (work / "train.py").write_text(text, encoding="utf-8")
        return timed(work / "train.py", folder, "--size", 128, "--epochs", 2, *options)

    def ported() -> Figures:
        timed(learner, "port", folder, work / "project")
        return timed(work / "project" / "train.py")

    return {
        "train.py with fastai": partial(train_py, lesson_scripts()["00_fastai"]["train.py"]),
        "train.py, finished": partial(train_py, finished_scripts()["train.py"], "--out", work / "model.pt"),
        "a Learner": partial(timed, learner, "train", folder, work),
        "its port": ported,
    }


def epochs(work: Path) -> Runs:
    """Only the scores are of interest, so these runs need no idle machine."""

    def scores(task: str, seed: int, *options: object) -> Figures:
        figures = timed(HERE / "epochs.py", task, seed, *options)
        return {name: value for name, value in figures.items() if name not in ("seconds", "gigabytes")}

    runs: Runs = {}
    for seed in range(3):
        for task in ("dogs", "cats", "beans", "cifar2"):
            runs[f"resnet18, {task}, {seed}"] = partial(scores, task, seed)
    for task in ("dogs", "cats"):
        runs[f"resnet34, {task}, 0"] = partial(
            scores, task, 0, "--model", "resnet34.tv_in1k", "--size", 224, "--no-fastai"
        )
    return runs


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
        "rawtorch default, AVX2 only": patch.dict(os.environ, AVX2)(partial(ours, folder)),
        "rawtorch best": partial(with_each_body, folder, "best", work),
    }


def thumbnails(work: Path) -> Runs:
    folder = folders.link(work / "cifar2" / "train", folders.class_folders("cifar2", "train", 600))
    folders.link(work / "cifar2" / "test", folders.class_folders("cifar2", "test", 100))
    return {"rawtorch default": partial(with_each_body, folder.parent, "balanced", work)}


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


def int8(work: Path) -> Runs:
    return tables([quantised.probes], work)


def classic(work: Path) -> Runs:
    """The classic recipe. It also scores any originals that RAWTORCH_DATA has in pets_fullsize."""
    originals = Path(os.environ.get("RAWTORCH_DATA", ""), "pets_fullsize")
    options = ["--full-size", originals] if originals.is_dir() else []
    return {"all of Pets": lambda: {"scores": timed(HERE / "classic.py", known_folder("pets"), *options)["scores"]}}


BENCHMARKS: list[Callable[[Path], Runs]] = [
    *(pets_subset, avx2_only, beans, pets_official, thumbnails, scripts, epochs),
    *(commands.few_photos, commands.some_photos, commands.many_photos, commands.phone_photos),
    *(awkward, copies, collected, int8, lions_cheetahs, lessons, classic),
]


def record(benchmark: str, run: str, figures: Figures) -> None:
    path = MANUAL / "benchmarks.json"
    results = json.loads(path.read_text())
    results.setdefault(benchmark, {})[run] = figures | {"version": rawtorch.__version__, "machine": machine()}
    path.write_text(json.dumps(results, indent=2) + "\n")


def main() -> None:
    by_name = {benchmark.__name__: benchmark for benchmark in BENCHMARKS}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", metavar="NAME", nargs="*", help=f"any of {', '.join(by_name)} (default: all)")
    parser.add_argument(
        "--only", metavar="RUN", action="append", help="just this run, such as 'rawtorch best'; repeatable"
    )
    parser.add_argument("--no-page", action="store_true", help="only keep the figures")
    args = parser.parse_args()
    for model in ("resnet34", *(preset["model"] for preset in PRESETS.values())):
        for name in body_names(model):
            local_weights(name)  # no run is timed with a download in it

    for benchmark in [by_name[name] for name in args.names or by_name]:
        with tempfile.TemporaryDirectory() as work:
            for name, run in benchmark(Path(work)).items():
                if args.only is None or name in args.only:
                    record(benchmark.__name__, name, run())
    if args.no_page:
        return
    page = ["--to", "notebook", "--inplace", "--execute", "--ExecutePreprocessor.record_timing=False"]
    subprocess.run([sys.executable, "-m", "nbconvert", MANUAL / "benchmarks.ipynb", *page], check=True)


if __name__ == "__main__":
    main()
