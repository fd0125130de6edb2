"""No photo, copy of one or group mate helps the score that it is part of."""

import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from conftest import HELD_OUT, TINY, planned
from hypothesis import assume, given
from hypothesis import strategies as st
from PIL import Image

import rawtorch
from rawtorch import InputError
from rawtorch.interop import to_learner
from rawtorch.reading.photos import Photo
from rawtorch.reading.splits import hold_out, make_folds, probe_folds


def smaller_copy(source, target):
    target.parent.mkdir(parents=True, exist_ok=True)
    with Image.open(source) as photo:
        photo.resize((photo.width * 3 // 4, photo.height * 3 // 4), Image.Resampling.LANCZOS).save(target, quality=85)


def test_random_labels_stored_twice_score_near_chance(sample, tmp_path):
    dice = random.Random(0)
    for path in dice.sample(sorted(sample.glob("*.jpg")), 150):
        label = dice.choice("ab")
        smaller_copy(path, tmp_path / label / f"small {path.name}")
        shutil.copy(path, tmp_path / label)
    options = TINY | {"size": 64, "head_penalty": 0.01, "folds": 3}
    assert rawtorch.cv(tmp_path, **options).results["accuracy"] < 0.62
    # The control: a split that is blind to resized copies rewards learning by heart.
    assert rawtorch.cv(tmp_path, **options, copies="exact").results["accuracy"] > 0.62


def test_copies_in_the_users_own_split_are_left_out_of_the_score(shapes, place, tmp_path, capsys):
    shutil.copytree(shapes, tmp_path / "train")
    smaller_copy(shapes / "disc" / "1.jpg", tmp_path / "valid" / "disc" / "copy.jpg")
    place("disc_40", tmp_path / "valid" / "disc" / "new.jpg")
    results = rawtorch.train(tmp_path, **TINY).results
    assert (results["n_valid"], results["n_leaked"]) == (1, 1) and "copy.jpg" in capsys.readouterr().err


def test_evaluate_knows_its_training_photos_under_other_names_and_sizes(model_folder, shapes, tmp_path):
    for number, path in enumerate(shapes.glob("*/*.jpg")):
        smaller_copy(path, tmp_path / path.parent.name / f"renamed{number}.jpg")
    trained, results = rawtorch.load(model_folder).results, rawtorch.evaluate(model_folder, tmp_path)
    assert (results["n_trained_on"], results["n"]) == (trained["n_train"], trained["n_valid"])


def test_a_group_stays_on_one_side(shapes, tmp_path):
    plants = {path: f"plant {path.parent.name} {int(path.stem) % 4}" for path in shapes.glob("*/*.jpg")}
    rows = [f"{path.relative_to(shapes)},{path.parent.name},{plant}" for path, plant in plants.items()]
    (tmp_path / "labels.csv").write_text("\n".join(["file,label,plant", *rows]))
    results = rawtorch.cv(shapes, folds=3, labels=str(tmp_path / "labels.csv"), group="plant", **TINY).results
    assert len({(plants[Path(row["file"])], row["fold"]) for row in results["out_of_fold"]}) == 12


def test_training_on_keeps_the_split_whatever_the_seed(model_folder, shapes):
    def validated(**choices):
        return {photo.path for photo in planned(shapes, **choices).split.valid}

    assert (
        validated(model=str(model_folder), epochs=1, seed=7) == validated(**HELD_OUT) != validated(**HELD_OUT, seed=7)
    )
    results = rawtorch.train(shapes, model=model_folder, epochs=1, seed=7).results
    assert len(results["history"]) == 1 and str(model_folder) not in repr(results["signature"])


def test_training_on_keeps_the_split_under_a_train_folder_and_never_trains_on_test_photos(
    model_folder, shapes, tmp_path
):
    before = planned(shapes, **HELD_OUT).split
    shutil.copytree(shapes, tmp_path / "train")
    smaller_copy(before.train[0].path, tmp_path / "test" / before.train[0].label / "copy.jpg")
    split = planned(tmp_path, model=str(model_folder), epochs=1).split
    assert [photo.digest for photo in split.valid] == [photo.digest for photo in before.valid]
    assert len(split.train) == len(before.train) and [photo.path.name for photo in split.leaked] == ["copy.jpg"]


def test_a_model_with_no_record_of_its_photos_says_so_ever_after(model_folder, shapes, tmp_path):
    classifier = rawtorch.load(model_folder)
    assert not rawtorch.evaluate(classifier, shapes)["may_be_seen"]
    classifier.seen = {}
    classifier.save(tmp_path / "unrecorded")
    results = rawtorch.train(shapes, tmp_path / "more", model=tmp_path / "unrecorded", epochs=1).results
    assert "not on record" in str(results) and "not on record" in str(rawtorch.evaluate(tmp_path / "more", shapes))


def test_a_saved_model_cannot_be_cross_validated_or_searched(model_folder, shapes):
    for job in (rawtorch.cv, rawtorch.search):
        with pytest.raises(InputError, match="may have seen"):
            job(shapes, model=model_folder, epochs=1)


def test_a_rare_class_shows_in_the_balanced_accuracy(sample, tmp_path):
    for number, path in enumerate(sorted(sample.glob("*.jpg"))[:202]):
        label = "rare" if number in (0, 100) else "usual"  # nothing in the pictures tells which
        (tmp_path / label).mkdir(exist_ok=True)
        shutil.copy(path, tmp_path / label)
    results = rawtorch.train(tmp_path, **TINY).results
    assert results["baseline"] > 0.9 and results["balanced_accuracy"] == pytest.approx(
        sum(scores["recall"] for scores in results["per_class"].values()) / 2
    )
    assert str(results).startswith("Out of fold: balanced accuracy") and "majority baseline" in str(results)


PHOTOS = st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 25)), min_size=2, max_size=60).map(
    lambda pairs: [
        Photo(Path(f"{i}.jpg"), label, family=family, size=(9, 9), digest=f"{i:x}", fingerprint=None)
        for i, (label, family) in enumerate(pairs)
    ]
)


def families(photos):
    return {photo.family for photo in photos}


@given(PHOTOS, st.floats(0.05, 0.9), st.integers(0, 99))
def test_a_hold_out_parts_no_family_and_loses_no_photo_or_class(photos, share, seed):
    kept, held = hold_out(photos, share, seed)
    assert Counter(p.path for p in kept + held) == Counter(p.path for p in photos)
    assert not families(kept) & families(held)
    assert {photo.label for photo in kept} == {photo.label for photo in photos}
    assert (kept, held) == hold_out(photos, share, seed)


@given(PHOTOS, st.integers(2, 5))
def test_each_photo_is_in_one_fold_and_apart_from_its_family(photos, n_folds):
    try:
        folds = make_folds(photos, n_folds, seed=0)
    except InputError:
        assume(False)
    assert sorted(photo.path for _, valid in folds for photo in valid) == sorted(photo.path for photo in photos)
    assert not any(families(train) & families(valid) for train, valid in folds)


@given(PHOTOS, st.integers(0, 99))
def test_a_probes_folds_part_no_family_lose_no_class_and_score_no_photo_twice(photos, seed):
    scored = []
    for rows in probe_folds(photos, seed):
        kept, held = ([photos[row] for row in side] for side in rows)
        assert len(kept + held) == len(photos) and not families(kept) & families(held)
        assert {photo.label for photo in kept} == {photo.label for photo in photos}
        scored += rows[1]
    assert len(scored) == len(set(scored))


def test_training_on_also_validates_on_photos_that_are_new(model_folder, shapes, place, tmp_path):
    old = planned(shapes, **HELD_OUT).split.valid[0]
    for number in range(21, 41):
        for shape in ("disc", "triangle"):
            place(f"{shape}_{number}", tmp_path / shape / f"{number}.jpg")
    smaller_copy(old.path, tmp_path / old.label / "old.jpg")
    split = planned(tmp_path, model=model_folder, epochs=1).split
    assert len(split.valid) == 1 + 8 and "old.jpg" in [photo.path.name for photo in split.valid]


def test_evaluate_leaves_out_the_photos_that_chose_a_searchs_recipe(shapes, tmp_path):
    results = rawtorch.search(shapes, tmp_path, space={"head_penalty": [1, 99]}, report=False, **TINY).results
    scores = rawtorch.evaluate(tmp_path / "model", shapes)
    assert (scores["n"], scores["accuracy"]) == (results["test"]["n"], results["test"]["accuracy"])


def test_photos_that_a_learner_trains_on_are_not_scored(model_folder, place, tmp_path):
    for number in range(21, 41):
        for shape in ("disc", "triangle"):
            place(f"{shape}_{number}", tmp_path / "new" / shape / f"{number}.jpg")
    classifier = rawtorch.load(model_folder)
    learn = to_learner(classifier, data=tmp_path / "new", path=tmp_path)
    learn.validate()
    learn.lr_find(num_it=3, show_plot=False, suggest_funcs=())
    assert rawtorch.evaluate(classifier, tmp_path / "new")["n"] == 40
    learn.fit(1, 1e-5)
    assert rawtorch.evaluate(classifier, tmp_path / "new")["n"] == 8
