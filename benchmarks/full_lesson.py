"""Run a project lesson with `FULL = True`, up to its recap, and print its scores as JSON."""

import json
import sys
from collections.abc import Callable
from typing import Any

from check_claims import LESSONS, cells_to_run, run_cells

Scores = dict[str, tuple[float, int]]  # an accuracy and its number of photos, by name


def run_in_full(lesson: str) -> dict[str, Any]:
    """The lesson's variables after its own cells have run."""
    sources = [source.replace(", FULL)", ", True)") for source in cells_to_run(LESSONS / f"{lesson}.ipynb")]
    variables = run_cells(sources, verbose=True)
    assert variables["lesson"].full
    return variables


def planes_and_cars(found: dict[str, Any]) -> Scores:
    scores = {name: (run["accuracy"], len(found["valid_places"])) for name, run in found["runs"].items()}
    return scores | {"test": (found["test_accuracy"], len(found["test_set"]))}


def competition(found: dict[str, Any]) -> Scores:
    scores = {name: (accuracy, len(found["valid_rows"])) for name, accuracy in found["scores"]["accuracy"].items()}
    n_test = len(found["answers"])
    return scores | {"test": (found["n_right"] / n_test, n_test)}


READERS: dict[str, Callable[[dict[str, Any]], Scores]] = {
    "16_planes_and_cars": planes_and_cars,
    "17_competition": competition,
}

if __name__ == "__main__":
    variables = run_in_full(sys.argv[1])
    scores = {name: {"accuracy": accuracy, "n": n} for name, (accuracy, n) in READERS[sys.argv[1]](variables).items()}
    print(json.dumps({"scores": scores | {"chosen": variables["chosen"]}}))
