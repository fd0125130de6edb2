"""The benchmarks report a command's own memory, whatever the program that starts it holds."""

from importlib import import_module
from pathlib import Path

import pytest


def test_a_commands_peak_memory_is_its_own(monkeypatch):
    pytest.importorskip("resource")
    monkeypatch.syspath_prepend(Path(__file__).parents[1] / "benchmarks")
    timed = import_module("timing").timed  # which imports PyTorch, so this process is larger than either command
    small = timed("-c", "print('done')")
    large = timed("-c", "import json; print(json.dumps({'bytes': len(b'x' * 200_000_000)}))")
    assert small["gigabytes"] < 0.1
    assert large["gigabytes"] - small["gigabytes"] == pytest.approx(large["bytes"] / 1e9, abs=0.03)
