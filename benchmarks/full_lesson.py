"""Run a project lesson with `FULL = True`, up to its recap, and print its scores as JSON."""

import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from itertools import takewhile
from pathlib import Path
from typing import Any

import matplotlib
import nbformat

LESSONS = Path(__file__).parents[1] / "nbs" / "lessons"
Scores = dict[str, tuple[float, int]]  # an accuracy and its number of photos, by name


def run_in_full(lesson: str) -> dict[str, Any]:
    """The lesson's variables after its own cells have run."""
    notebook = nbformat.read(LESSONS / f"{lesson}.ipynb", as_version=4)
    variables: dict[str, Any] = {"display": print}
    for cell in takewhile(lambda cell: "## Recap" not in cell.source, notebook.cells):
        if cell.cell_type == "code":
            exec(cell.source.replace(", FULL)", ", True)"), variables)
    assert variables["lesson"].full and variables["lesson"].data != "sample"
    return variables


def planes_and_cars(found: dict[str, Any]) -> Scores:
    validated = {"usual recipe, head": found["history"][1], "usual recipe, whole model": found["history"][-1]}
    validated |= {name: run["history"][-1] for name, run in found["runs"].items()}
    scores = {name: (result.accuracy, len(found["valid_places"])) for name, result in validated.items()}
    return scores | {"test": (found["test_accuracy"], len(found["test_set"]))}


def competition(found: dict[str, Any]) -> Scores:
    scores = {name: (accuracy, len(found["split"].valid)) for name, (_, accuracy) in found["scores"].items()}
    return scores | {"test": (found["accuracy"], len(found["answers"]))}


READERS: dict[str, Callable[[dict[str, Any]], Scores]] = {
    "16_planes_and_cars": planes_and_cars,
    "17_competition": competition,
}

if __name__ == "__main__":
    matplotlib.use("agg")
    with redirect_stdout(sys.stderr):
        variables = run_in_full(sys.argv[1])
    scores = {name: {"accuracy": accuracy, "n": n} for name, (accuracy, n) in READERS[sys.argv[1]](variables).items()}
    print(json.dumps({"scores": scores | {"chosen": variables["chosen"]}}))
