"""Variants of a photo stay in one split, and photos that only look alike are not left out."""

import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pictures
import pytest
from conftest import TINY
from pictures import CHANGES, frame, landscape, save
from PIL import Image, ImageOps

import rawtorch
from rawtorch.reading import matching, neighbours
from rawtorch.reading.fingerprints import describe
from rawtorch.reading.photos import fingerprints, read_photos
from rawtorch.reading.splits import make_split, seen_families
from rawtorch.reading.variants import find_variants
from rawtorch.saving.old_formats.families import families_of_version_1, families_of_version_2

OPTIONS = TINY | {"size": 64, "report": False}


@pytest.fixture(scope="module")
def originals():
    rng = np.random.default_rng(1)
    return [landscape(rng) for _ in range(24)]


def store(folder, images, suffix=""):
    """Save the images with labels that mean nothing, and names that start with each one's number."""
    for number, image in enumerate(images):
        save(image, folder / "ab"[number % 2] / f"{number}-{suffix}.jpg", quality=85)
    return folder


def source_of(photo):
    return int(photo.path.stem.split("-")[0])


@pytest.fixture(scope="module")
def trained(originals, tmp_path_factory):
    """The folder of a model that trained on the first twenty originals, and validated on the last four."""
    folder = tmp_path_factory.mktemp("variants")
    store(folder / "photos" / "train", originals[:20])
    store(folder / "photos" / "valid", originals[20:])
    rawtorch.train(folder / "photos", folder / "model", **OPTIONS)
    return folder / "model"


@pytest.mark.parametrize("change", CHANGES)
def test_each_photo_and_its_variants_are_one_family(originals, rng, tmp_path, change):
    for turn in range(3):
        store(
            tmp_path, [change(image, rng) if turn or change is pictures.mixed else image for image in originals], turn
        )
    photos = read_photos(tmp_path).photos
    assert len({(source_of(photo), photo.family) for photo in photos}) == len({p.family for p in photos}) == 24


def test_many_variants_of_few_photos_are_one_family_each(originals, rng, tmp_path):
    crops = [[pictures.cropped(image, rng) for image in originals[:6]] for _ in range(3)]
    for number, images in enumerate(crops):
        for turn in Image.Transpose:
            store(tmp_path, [image.transpose(turn) for image in images], f"{number} {turn.name}")
    assert sorted(Counter(photo.family for photo in read_photos(tmp_path).photos).values()) == [21] * 6


def test_other_colour_profiles_are_copies_and_mirror_images_are_not(originals, rng, tmp_path):
    store(tmp_path, originals[:6])
    pictures.save_with_profile(originals[0], tmp_path / "a" / "profiled.png")
    save(pictures.mirrored(originals[1], rng), tmp_path / "b" / "mirrored.png")
    figures = rawtorch.check(tmp_path)
    assert [[Path(name).name for name in same] for same in figures["duplicates"]] == [["0-.jpg", "profiled.png"]]
    assert "b/1-.jpg ~ b/mirrored.png" in str(figures)


def test_meaningless_labels_score_near_chance_however_the_photos_were_augmented(originals, rng, tmp_path):
    for turn in range(3):
        store(tmp_path, [pictures.relit(image, rng) for image in originals], turn)
    options = OPTIONS | {"head_penalty": 0.01}
    assert rawtorch.cv(tmp_path, **options).results["accuracy"] < 0.7
    assert rawtorch.cv(tmp_path, **options, copies="exact").results["accuracy"] > 0.9  # the control


@pytest.mark.parametrize("change", CHANGES)
def test_evaluate_leaves_out_the_variants_of_training_photos_alone(trained, originals, rng, tmp_path, change):
    store(tmp_path, [change(image, rng) for image in originals + [landscape(rng) for _ in range(6)]])
    results = rawtorch.evaluate(trained, tmp_path)
    assert (results["n_trained_on"], results["n"]) == (20, 10)


def test_training_on_gives_variants_the_splits_of_their_photos(trained, originals, rng, tmp_path):
    store(tmp_path, [pictures.mixed(image, rng) for image in originals])
    classifier = rawtorch.train(tmp_path, model=trained, epochs=1, seed=7, valid_share=0.5, report=False)
    photos = read_photos(tmp_path).photos
    validated = seen_families(photos, classifier.seen, "valid", "exact")
    assert sorted(source_of(photo) for photo in photos if photo.family in validated) == [20, 21, 22, 23]


def test_variants_in_the_users_own_split_are_left_out(originals, rng, tmp_path):
    store(tmp_path / "train", originals[:20])
    store(tmp_path / "valid", [pictures.mixed(image, rng) for image in originals[14:]])
    split = make_split(read_photos(tmp_path).photos, 0.2, seed=0)
    assert sorted(map(source_of, split.leaked)) == [0, 1, 2, 3, 4, 5] and len(split.valid) == 4


def test_a_model_keeps_little_of_each_photo(trained):
    assert rawtorch.load(trained).seen["train"].nbytes / 20 < 600


def camera(ground, spot):
    return lambda rng, number: frame(ground, rng, spot * (number % 2))


SCENE, WALL = landscape(np.random.default_rng(2), (256, 256)), Image.new("RGB", (256, 256), "grey")
OTHER_SCENES = [landscape(np.random.default_rng(seed), (128, 128)) for seed in range(3, 6)]
LOOK_ALIKES = {
    "a large spot": camera(SCENE, 20),
    "a small spot": camera(SCENE, 8),
    "a spot on a wall": camera(WALL, 20),
    "three cameras": lambda rng, number: frame(OTHER_SCENES[number % 3], rng, 8 * (number % 2)),
    "clean spectrograms": lambda rng, number: pictures.spectrogram(rng, 25 + 25 * (number % 2), sigma=3),
    "noisy spectrograms": lambda rng, number: pictures.spectrogram(rng, 25 + 25 * (number % 2), sigma=20),
}


@pytest.mark.parametrize("kind", LOOK_ALIKES)
def test_look_alikes_are_no_copies_and_none_is_left_out(rng, tmp_path, kind):
    for name, n in (("train", 60), ("valid", 20)):
        store(tmp_path / name, [LOOK_ALIKES[kind](rng, number) for number in range(n)])
    table = read_photos(tmp_path)
    assert table.copies == [] and make_split(table.photos, 0.2, seed=0).leaked == []

    split = make_split(read_photos(tmp_path / "train").photos, 0.2, seed=0)
    assert all(4 <= sum(photo.label == label for photo in split.valid) <= 9 for label in "ab")
    seen = {"train": fingerprints(split.train)}
    assert seen_families(read_photos(tmp_path / "valid").photos, seen, "train", "similar") == set()
    assert len(seen_families(split.train + split.valid, seen, "train", "similar")) == len(
        {photo.family for photo in split.train}
    )


def test_frames_from_a_fixed_camera_train_and_score(rng, tmp_path):
    for name, n in (("photos", 60), ("new", 20)):
        store(tmp_path / name, [camera(WALL, 20)(rng, number) for number in range(n)])
    results = rawtorch.evaluate(rawtorch.train(tmp_path / "photos", **OPTIONS), tmp_path / "new")
    assert results["n"] == 20 and results["accuracy"] >= 0.9


def test_a_frame_that_is_stored_again_or_mirrored_is_still_found(rng, tmp_path):
    frames = [camera(SCENE, 8)(rng, number) for number in range(30)]
    store(tmp_path, frames)
    shutil.copy(tmp_path / "a" / "0-.jpg", tmp_path / "a" / "0-same.jpg")
    save(rawtorch.open_image(tmp_path / "b" / "1-.jpg"), tmp_path / "b" / "1-again.jpg", quality=92)
    save(pictures.mirrored(rawtorch.open_image(tmp_path / "a" / "2-.jpg"), rng), tmp_path / "a" / "2-m.jpg", quality=92)
    table = read_photos(tmp_path)
    assert [list(map(source_of, same)) for same in table.copies] == [[0, 0], [1, 1]]
    assert (
        len({(source_of(photo), photo.family) for photo in table.photos}) == len({p.family for p in table.photos}) == 30
    )


def test_a_burst_of_shots_stays_together(rng, tmp_path):
    store(tmp_path, [landscape(rng) for _ in range(60)])
    for number in range(12):
        save(pictures.noisy(SCENE, rng), tmp_path / "a" / f"99-{number}.jpg")
    assert len({photo.family for photo in read_photos(tmp_path).photos if source_of(photo) == 99}) == 1


def test_the_work_on_near_identical_photos_grows_in_step_with_their_number(rng, monkeypatch):
    compared, leaves = [], neighbours._leaves

    def counted(points, places, rng):
        if len(places) <= neighbours.LEAF_SIZE:
            compared.append(len(places) ** 2)
        return leaves(points, places, rng)

    monkeypatch.setattr(neighbours, "_leaves", counted)
    monkeypatch.setattr(neighbours, "LEAF_SIZE", 32)
    prints, details = zip(*(describe(frame(SCENE.reduce(4), rng, 0)) for _ in range(640)), strict=True)
    work = []
    for n in (64, 640):
        relations = find_variants(np.stack(prints[:n]), details[:n], [i % 2 for i in range(n)], [None] * n)
        assert len(set(relations.sources)) == n
        work.append(sum(compared) - sum(work))
    assert work[1] <= 10 * work[0]


def test_few_frames_are_aligned_however_many_two_cameras_took(rng, monkeypatch):
    aligned, align = [], matching._align
    monkeypatch.setattr(
        matching, "_align", lambda rows, *rest, **more: aligned.append(len(rows)) or align(rows, *rest, **more)
    )
    views = [SCENE.resize((64, 64), box=box) for box in ((0, 0, 230, 230), (20, 20, 250, 250))]
    prints, details = zip(*(describe(frame(views[n % 2], rng, 0)) for n in range(400)), strict=True)
    find_variants(np.stack(prints), details, ["a"] * 400, [None] * 400)
    assert 0 < max(aligned) < 400


def test_the_old_formats_have_the_families_that_they_had(originals, rng, tmp_path):
    store(tmp_path, originals[:6])
    store(tmp_path, [pictures.mirrored(image, rng) for image in originals[:6]], "mirrored")
    for number in range(12):
        save(frame(SCENE, rng, 0), tmp_path / "a" / f"99-{number}.jpg")
    photos = read_photos(tmp_path).photos
    assert len(set(families_of_version_1(photos, "similar"))) == 12 + 1
    assert len(set(families_of_version_2(photos))) == 6 + 12


def test_a_version_1_model_that_trains_on_knows_its_old_photos_and_variants_of_its_new(shapes, sample, rng, tmp_path):
    new = [rawtorch.open_image(sample / f"{shape}_{n}.jpg") for n in range(21, 26) for shape in ("disc", "triangle")]
    for number, image in enumerate(new):
        label = ("disc", "triangle")[number % 2]
        save(image, tmp_path / "new" / label / f"{number}.png")
        save(pictures.mirrored(image, rng), tmp_path / "mirrored" / label / f"{number}.png")
    old = Path(__file__).parent / "fixtures" / "model-v1"
    results = rawtorch.train(tmp_path / "new", tmp_path / "model", model=old, epochs=1, report=False).results
    assert rawtorch.evaluate(tmp_path / "model", shapes)["n_trained_on"] == rawtorch.load(old).results["n_train"]
    assert rawtorch.evaluate(tmp_path / "model", tmp_path / "mirrored")["n_trained_on"] == results["n_train"] == 8


@pytest.mark.parametrize("colours", [["black"], ["black", "black"], ["red", "blue", "white", "black"]])
@pytest.mark.parametrize("size", [(1, 1), (40, 30)])
def test_blank_pictures_are_copies_only_if_they_are_the_same(tmp_path, colours, size):
    for number, colour in enumerate(colours):
        save(Image.new("RGB", size, colour), tmp_path / f"blank_{number}.png")
    photos = read_photos(tmp_path).photos
    assert len({photo.family for photo in photos}) == len(set(colours))
    assert seen_families(photos, {"train": fingerprints(photos[:1])}, "train", "similar") == {photos[0].family}


def test_black_bars_do_not_hide_a_variant(originals, tmp_path):
    store(tmp_path, originals[:8])
    store(tmp_path, [image.rotate(90) for image in originals[:8]], "turned within its frame")
    store(tmp_path, [ImageOps.pad(image, (160, 160)) for image in originals[:8]], "padded")
    assert sorted(Counter(photo.family for photo in read_photos(tmp_path).photos).values()) == [3] * 8
