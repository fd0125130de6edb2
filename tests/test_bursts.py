"""A burst is one family, and a fixed camera that is all there is can still be split."""

import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pictures
import pytest
from pictures import frame, landscape, save, shaken

from rawtorch.reading.photos import read_photos
from rawtorch.saving.old_formats.families import families_of_version_2


@pytest.fixture
def rng():
    return np.random.default_rng(0)


RELEASE = "993ae9d"
READER = """
import json, sys
from pathlib import Path
from rawtorch.reading import photos

assert photos.__file__.startswith(sys.argv[1])
tables = {folder.name: photos.read_photos(folder).photos for folder in Path().iterdir()}
print(json.dumps({name: [photo.family for photo in table] for name, table in tables.items()}))
"""


def test_format_version_2_has_the_families_that_its_release_gave(shapes, rng, tmp_path):
    command = ["git", "archive", "--format=zip", RELEASE, "rawtorch"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip("this needs a clone with the project's history")
    release, data = tmp_path / "release", tmp_path / "data"
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(release)

    scenes = [landscape(rng) for _ in range(8)]
    for number, scene in enumerate(scenes):
        for shot in range(2 * number + 2):
            split = "train" if shot % 5 else "valid"
            save(shaken(scene, rng), data / "bursts" / split / "abc"[number % 3] / f"{number}-{shot}.jpg")
        for turn in range(3):
            save(pictures.mixed(scene, rng), data / "variants" / "ab"[number % 2] / f"{number}-{turn}.jpg")
    for number in range(30):
        image = frame(scenes[0], rng, 12 * (number % 2))
        for quality in (90, 95)[: 1 + (number < 4)]:
            save(image, data / "camera" / "ab"[number % 2] / f"{number}-{quality}.jpg", quality=quality)
    (data / "shapes").symlink_to(shapes)

    command = [sys.executable, "-c", READER, release]
    done = subprocess.run(command, cwd=data, env=os.environ | {"PYTHONPATH": str(release)}, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    families = {folder.name: families_of_version_2(read_photos(folder).photos).tolist() for folder in data.iterdir()}
    assert families == json.loads(done.stdout)
