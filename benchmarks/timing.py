"""Running each side of a benchmark as a process of its own, and timing it."""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from rawtorch.fast.kernels import cpu_has_bfloat16

HERE = Path(__file__).parent
Figures = dict[str, Any]
Runs = dict[str, Callable[[], Figures]]  # a benchmark makes its folders, and returns its runs by name


def machine() -> str:
    kind = torch.backends.cpu.get_cpu_capability() + (" and bfloat16" if cpu_has_bfloat16() else "")
    name, details = torch.cpu.get_capabilities()["cpu_name"], Path("/proc/cpuinfo")
    if details.exists() and (family := re.search(r"cpu family\s*: (\d+)", details.read_text())):
        name += f" (family {family[1]})"  # a virtual machine gives every generation the same name
    parts = [f"{os.cpu_count()} cores of {name} with {kind}"]
    if torch.cuda.is_available():
        parts.append(torch.cuda.get_device_name())
    return ", ".join([*parts, f"torch {torch.__version__.partition('+')[0]}"])


def timed(*command: object, cache: Path | None = None) -> Figures:
    """A whole process's last line of JSON, with its time and peak memory. With no `cache` it gets an empty one."""
    print(*command, file=sys.stderr)
    with tempfile.TemporaryDirectory() as empty:
        environment = os.environ | {"RAWTORCH_CACHE": str(cache or empty)}
        measured = [sys.executable, str(HERE / "measure.py"), sys.executable, *map(str, command)]
        done = subprocess.run(measured, stdout=subprocess.PIPE, env=environment)
    if done.returncode:
        raise SystemExit(f"{command} failed.")
    *_, last_line, measures = done.stdout.splitlines()
    figures = json.loads(last_line) if last_line.startswith(b"{") else {}  # a plain script prints none
    return figures | json.loads(measures)


def brief(figures: Figures) -> Figures:
    """What the page needs. The score is that of the test photos, if there are any."""
    merged = figures | (figures.get("test") or {})
    return {key: merged[key] for key in ("accuracy", "n", "n_train", "seconds", "gigabytes") if key in merged}


def ours(folder: Path, *options: object, cache: Path | None = None, out: Path | None = None) -> Figures:
    with tempfile.TemporaryDirectory() as scratch:
        command = "-m", "rawtorch", "train", folder, "--out", out or f"{scratch}/model", "--json", *options
        return brief(timed(*command, cache=cache))


def theirs(plan: str, folder: Path, export: Path) -> Figures:
    return timed(HERE / "with_fastai.py", plan, folder, export)
