"""The package as people install it."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def run(*command, cwd):
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """A folder with an sdist, and the wheel that is built from it."""
    folder = tmp_path_factory.mktemp("built")
    shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "_docs", "_proc", "build", "*.egg-info")
    )
    run(sys.executable, "-m", "build", "--outdir", folder, folder / "source", cwd=folder)
    return folder


def test_the_wheel_carries_the_course(built):
    names = zipfile.ZipFile(next(built.glob("*.whl"))).namelist()
    assert sum(name.startswith("rawtorch/notebooks/lessons/") for name in names) == 22
    for name in ("py.typed", "plots/templates/report.js", "notebooks/manual/benchmarks.json"):
        assert f"rawtorch/{name}" in names


@pytest.mark.packages
@pytest.mark.parametrize("kind", ["whl", "gz", "git"])
def test_an_install_works_outside_the_checkout(built, tmp_path, kind):
    source = f"git+{ROOT.as_uri()}" if kind == "git" else next(built.glob(f"*.{kind}"))
    run(sys.executable, "-m", "venv", "env", cwd=tmp_path)
    try:
        run("env/bin/pip", "install", "-q", source, cwd=tmp_path)
        assert "schedule" in run("env/bin/rawtorch", "ladder", "--photos", 20, "--epochs", 1, cwd=tmp_path)
        assert "accuracy" in run("env/bin/rawtorch", "train", "sample", "--out", "model", cwd=tmp_path)
        run("env/bin/rawtorch", "lessons", "course", "--no-open", cwd=tmp_path)
        assert len(list(tmp_path.glob("course/lessons/*.ipynb"))) == 22
    finally:
        shutil.rmtree(tmp_path / "env")  # several gigabytes
