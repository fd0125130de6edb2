"""No photo, copy of one or group mate helps the score that it is part of."""

import random
import re
import shutil
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from conftest import HELD_OUT, TINY, planned
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import rawtorch
from rawtorch import InputError
from rawtorch.interop import to_learner
from rawtorch.reading.photos import Photo
from rawtorch.reading.splits import deal_folds, hold_out
from rawtorch.recipe import PRESETS
from rawtorch.scoring.predictions import Predictions
from rawtorch.training.targets import Regression
from rawtorch.training.task import SingleLabel
from rawtorch.workflows import searching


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


@given(PHOTOS, st.integers(0, 99), st.integers(2, 6))
def test_folds_part_no_family_lose_no_class_and_score_no_photo_twice(photos, seed, n_folds):
    scored = []
    for rows in deal_folds(photos, seed, n_folds):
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


def predictions(labels, families, right, tiny=()):
    """Predictions that are right for the photos where `right` says so."""
    classes = sorted(set(labels))
    photos = [
        Photo(Path(f"{i}.jpg"), label, family=family, size=(9, 9), digest=f"{i:x}", fingerprint=None)
        for i, (label, family) in enumerate(zip(labels, families, strict=True))
    ]
    said = [(classes.index(label) + (not ok)) % len(classes) for label, ok in zip(labels, right, strict=True)]
    return Predictions(photos, torch.eye(len(classes))[said], classes, SingleLabel(), tiny)


def test_an_interval_counts_groups_and_not_photos():
    scenes = [n // 9 for n in range(180)]
    labels, right = ["ab"[scene % 2] for scene in scenes], [scene < 10 for scene in scenes]
    grouped, single = predictions(labels, scenes, right).score(), predictions(labels, range(180), right).score()
    assert grouped.interval == pytest.approx([0.30, 0.70], abs=0.005) and single.interval[0] > 0.42
    assert "on 180 photos in 20 groups (bursts and copies; 95%" in str(grouped) and "group" not in str(single)


def test_the_intervals_of_a_rare_class_and_of_numbers_count_groups_too():
    labels, scenes = ["usual"] * 90 + ["rare"] * 10, [n // 10 for n in range(100)]
    grouped, single = (predictions(labels, families, [True] * 100) for families in (scenes, range(100)))
    assert grouped.score().headline()[2][0] < 0.6 and single.score().headline()[2][0] > 0.85

    def margin(these):
        photos = [replace(photo, label=str(scene)) for photo, scene in zip(these.photos, scenes, strict=True)]
        score = Predictions(photos, torch.zeros(100, 1), ["value"], Regression()).score()
        return score.interval[1] - score.value

    assert margin(grouped) > 3 * margin(single)


def test_a_figure_stands_beside_the_baseline_of_its_own_metric():
    score = predictions(["lion"] * 100 + ["cheetah"] * 12, range(112), [True] * 108 + [False] * 4).score()
    assert score.headline_baseline == 0.5
    assert re.match(r"balanced accuracy 83.3% .*\); baseline 50.0%; accuracy 96.4%, against .* 89.3%$", str(score))


@pytest.mark.parametrize("options", [TINY, HELD_OUT])
def test_a_tiny_class_decides_neither_the_weights_nor_the_headline(shapes, place, tmp_path, options):
    photos = shutil.copytree(shapes, tmp_path / "photos")
    for number in (1, 2):
        place(f"square_{number}", photos / "unsure" / f"{number}.jpg")
    classifier = rawtorch.train(photos, **options)
    score = classifier.results.score
    assert not classifier.recipe.class_weights and score.headline()[0] == "accuracy" and "unsure" in classifier.classes
    assert score.tiny == ["unsure"] and "too few photos to judge unsure" in str(score)


def test_a_tiny_class_is_not_weighted_up_beside_a_rare_one(place, tmp_path):
    for shape, count in (("disc", 40), ("triangle", 8), ("square", 2)):
        for number in range(1, count + 1):
            place(f"{shape}_{number}", tmp_path / shape / f"{number}.jpg")
    disc, square, triangle = planned(tmp_path, **TINY).loss_func().weight.tolist()
    assert square == disc == pytest.approx(triangle / 5)
    score = rawtorch.train(tmp_path, **TINY).results.score
    assert score.headline()[:2] == (
        "balanced accuracy",
        sum(score.per_class[c].recall for c in ("disc", "triangle")) / 2,
    )


@pytest.mark.parametrize("job", [rawtorch.train, rawtorch.cv, rawtorch.search])
def test_photos_of_which_only_one_class_can_be_scored_are_refused(job, shapes, place, tmp_path):
    shutil.copytree(shapes / "disc", tmp_path / "dog")
    place("square_1", tmp_path / "cat" / "1.jpg")
    with pytest.raises(InputError, match=r"always names it.*\(cat\)"):
        job(tmp_path, **TINY)


def test_a_score_on_one_class_says_that_it_shows_nothing():
    score = predictions(["dog"] * 30, range(30), [True] * 30).score()
    assert score.balanced_accuracy is None and "cannot show" in str(score) and "balanced" not in str(score)


def test_cv_and_train_agree_on_a_linear_probe(shapes, place, tmp_path):
    photos = shutil.copytree(shapes, tmp_path / "photos")
    place("Cross_30", photos / "disc" / "wrong.jpg")
    place("square_1", photos / "square" / "alone.jpg")
    trained, folded = (job(photos, **TINY | {"size": 64}).results for job in (rawtorch.train, rawtorch.cv))
    assert trained.score == folded.score and trained.suspects == folded.suspects != []
    assert trained.counts == folded.counts


def test_a_search_over_epochs_tunes_the_body_that_train_would(shapes, monkeypatch):
    joined, tuned, train_epochs = f"{TINY['model']}+{TINY['model']}", {}, searching.train_epochs
    monkeypatch.setitem(PRESETS, "balanced", {"model": joined})

    def watched(run, *arguments, **options):
        tuned[run.recipe.epochs] = run.recipe.model
        return train_epochs(run, *arguments, **options)

    monkeypatch.setattr(searching, "train_epochs", watched)
    rawtorch.search(shapes, space={"epochs": [0, 1]}, size=32)
    assert tuned == {0: joined, 1: TINY["model"]}
