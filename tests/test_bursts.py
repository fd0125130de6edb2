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
from conftest import TINY
from pictures import frame, landscape, save, shaken
from PIL import Image, ImageDraw, ImageFont

import rawtorch
from rawtorch.reading.fingerprints import describe, records
from rawtorch.reading.photos import read_photos
from rawtorch.reading.variants import find_variants, has_variant_in
from rawtorch.saving.old_formats.families import families_of_version_2, fingerprints_of_version_2


@pytest.fixture(scope="module")
def scenes():
    rng = np.random.default_rng(1)
    return [landscape(rng, (112, 96)) for _ in range(24)]


def relate(images, labels, splits=None):
    """The images' relations, and their details."""
    prints, details = zip(*map(describe, images), strict=True)
    return find_variants(np.stack(prints), details, labels, splits or [None] * len(images)), details


def same_sets(these, those):
    return len(set(these)) == len(set(those)) == len(set(zip(these, those, strict=True)))


LABELS = {
    "one scene to a class": lambda scene, row: scene,
    "two scenes to a class": lambda scene, row: scene // 2,
    "two classes in every scene": lambda scene, row: row % 2,
    "a number for every frame": lambda scene, row: scene + row / 1000,
}


@pytest.mark.parametrize("lengths", [[3] * 20, [12] * 20, [500, 100, 12, 2] + [3] * 16], ids=["3", "12", "unequal"])
def test_a_burst_is_one_family_whatever_its_length_and_labels(scenes, rng, lengths):
    shown = np.repeat(np.arange(20), lengths).tolist()
    prints, details = zip(*(describe(shaken(scenes[scene], rng)) for scene in shown), strict=True)
    splits = ["valid" if row % 3 == 0 else "train" for row in range(len(shown))]
    for kind, label in LABELS.items():
        labels = [label(scene, row) for row, scene in enumerate(shown)]
        assert same_sets(find_variants(np.stack(prints), details, labels, splits).sources, shown), kind


def test_a_few_bursts_of_one_class_each_stay_whole_despite_a_wrong_label(scenes, rng):
    shown = np.repeat(np.arange(4), 15)
    labels = shown % 2
    labels[0] = 1
    assert same_sets(relate([shaken(scenes[scene], rng) for scene in shown], labels)[0].sources, shown)


def test_frames_of_a_burst_are_no_copies(scenes, rng):
    relations, _ = relate([pictures.noisy(scene, rng, 4) for scene in scenes[:5] for _ in range(12)], range(60))
    assert (len(set(relations.sources)), len(set(relations.originals))) == (5, 60)


@pytest.mark.parametrize("shown", [list(range(24)), [0] * 12 + [23] * 12], ids=["one of each", "two long bursts"])
def test_further_frames_are_recognised_and_other_scenes_are_not(scenes, rng, shown):
    old, _ = relate([shaken(scene, rng) for scene in scenes[:20] for _ in range(6)], range(120))
    new, details = relate([shaken(scenes[scene], rng) for scene in shown], range(24))
    assert has_variant_in(new.fingerprints, details, old.fingerprints).tolist() == [scene < 20 for scene in shown]


def test_bursts_with_meaningless_labels_score_near_chance_and_further_frames_are_left_out(scenes, rng, tmp_path):
    for number, scene in enumerate(scenes):
        for shot in range(12 if number < 20 else 0):
            save(shaken(scene, rng), tmp_path / "photos" / f"{number % 10}" / f"{number}-{shot}.jpg")
        for shot in range(2):
            save(shaken(scene, rng), tmp_path / "further" / f"{number % 10}" / f"{number}-{shot}.jpg")
    classifier = rawtorch.train(tmp_path / "photos", **TINY, report=False)
    assert classifier.results["accuracy"] < 0.3
    scores = rawtorch.evaluate(classifier, tmp_path / "further")
    assert (scores["n_trained_on"], scores["n"]) == (40, 8)


def visited(scene, rng, side):
    """The scene with a subject of so many pixels somewhere in it."""
    image = scene.copy()
    if side:
        image.paste(landscape(rng, (side, side)), tuple(rng.integers(0, np.array(scene.size) - side).tolist()))
    return image


@pytest.mark.parametrize(("n_cameras", "n_families"), [(1, 20), (4, 80), (5, 5), (8, 8)])
def test_cameras_that_see_several_classes_are_split_by_frame_only_if_they_are_too_few(
    scenes, rng, n_cameras, n_families
):
    sides = [0, 16, 0, 24, 0, 32, 0, 40, 0, 60] * 2  # the largest subject hides a third of the scene
    images = [pictures.noisy(visited(scene, rng, side), rng, 4) for scene in scenes[:n_cameras] for side in sides]
    relations, _ = relate(images, [side > 0 for side in sides] * n_cameras)
    assert len(set(relations.sources)) == n_families


def test_the_bursts_of_one_camera_stay_whole_and_its_empty_frames_stand_alone(scenes, rng):
    visits = [visited(scenes[0], rng, side) for side in [20, 30, 50, 24] * 3] + [scenes[0]] * 80
    shown = np.repeat(np.arange(92), [3] * 6 + [12] * 2 + [5] * 4 + [1] * 80)
    labels = np.minimum(shown // 2, 6)
    assert same_sets(relate([pictures.noisy(visits[visit], rng, 4) for visit in shown], labels)[0].sources, shown)


def test_new_frames_are_new_to_a_model_that_knows_only_exact_copies_of_its_camera(scenes, rng):
    old = np.stack([describe(frame(scenes[0], rng, 8 * (n % 2)))[0] for n in range(30)])
    new, details = relate([frame(scenes[0], rng, 8 * (n % 2)) for n in range(30)], [0, 1] * 15)
    assert not has_variant_in(new.fingerprints, details, old).any()


def test_drawings_of_many_classes_do_not_chain(rng):
    images, letters = [], list("AXOHSKTZ") * 20
    for letter in letters:
        images.append(Image.new("RGB", (96, 96), "white"))
        font = ImageFont.load_default(int(rng.integers(40, 60)))
        ImageDraw.Draw(images[-1]).text(rng.integers(30, 66, 2).tolist(), letter, "black", font, anchor="mm")
    assert np.bincount(relate(images, letters)[0].sources).max() <= 3


RELEASE = "993ae9d"
READER = """
import json, sys
from pathlib import Path
from rawtorch.reading import photos

assert photos.__file__.startswith(sys.argv[1])
tables = {folder.name: photos.read_photos(folder).photos for folder in Path().iterdir()}
print(json.dumps({name: [[p.family, p.fingerprint.tolist()] for p in table] for name, table in tables.items()}))
"""


def test_format_version_2_keeps_its_families_and_knows_further_frames_of_its_bursts(shapes, scenes, rng, tmp_path):
    command = ["git", "archive", "--format=zip", RELEASE, "rawtorch"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip("this needs a clone with the project's history")
    release, data = tmp_path / "release", tmp_path / "data"
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(release)

    for number, scene in enumerate(scenes[:8]):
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
    stored = {}
    for name, rows in json.loads(done.stdout).items():
        assert families_of_version_2(read_photos(data / name).photos).tolist() == [family for family, _ in rows]
        stored[name] = np.array([fingerprint for _, fingerprint in rows], np.uint8)

    further, details = relate([shaken(scene, rng) for scene in scenes[:12]], range(12))
    assert np.isfinite(records(stored["bursts"])["widest_gap"]).any()  # the release took them for crowds
    found = has_variant_in(further.fingerprints, details, fingerprints_of_version_2(stored["bursts"]))
    assert found.tolist() == [True] * 8 + [False] * 4
    assert (fingerprints_of_version_2(stored["camera"]) == stored["camera"]).all()
