"""The default job: a linear probe that learns from every photo, and is scored on every photo out of fold."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import torch
from conftest import HELD_OUT, TINY, planned
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression
from torch import nn

import rawtorch
from rawtorch import InputError
from rawtorch.fast.features import body_features
from rawtorch.fast.probe import _best_penalties, fit_probe
from rawtorch.fast.solvers import SOLVERS
from rawtorch.inference.heatmaps import heat_maps
from rawtorch.inference.prediction import evaluating
from rawtorch.interop import from_learner, to_learner
from rawtorch.reading.photos import read_photos
from rawtorch.reading.splits import deal_folds
from rawtorch.recipe import PRESETS
from rawtorch.training.task import SingleLabel
from rawtorch.workflows.probing import train_probe


@pytest.fixture(scope="module")
def on_all(shapes, tmp_path_factory):
    """A model folder whose head has learned from all of `shapes`."""
    folder = tmp_path_factory.mktemp("models") / "on all"
    rawtorch.train(shapes, folder, **TINY)
    return folder


def clusters(n, distance, width=40, seed=0):
    """Features of three classes whose centres lie so far from the origin, in noise of size 1."""
    targets = torch.arange(n) % 3
    noise = torch.randn(n, width, generator=torch.Generator().manual_seed(seed))
    return noise + distance * torch.eye(3, width)[targets], targets


def probe(features, targets, **options):
    photos = [SimpleNamespace(family=row, stratum=str(target)) for row, target in enumerate(targets.tolist())]
    head = nn.Linear(features.shape[1], 3)
    _, logits = fit_probe(head, features, targets, SingleLabel(), deal_folds(photos, seed=0), **options)
    return head, logits


def accuracy(logits, targets):
    return (logits.argmax(dim=1) == targets).float().mean().item()


def test_every_photo_is_learned_and_scored(on_all, shapes):
    classifier = rawtorch.load(on_all)
    results = classifier.results
    assert results["n_train"] == results["n_valid"] == results["n"] == len(classifier.seen["train"]) == 36
    assert results.is_out_of_fold and str(results).startswith("Out of fold: accuracy")
    assert "fitted without it" in on_all.with_name("on all.report.html").read_text()
    with pytest.raises(InputError, match=f"trained on all.*out-of-fold accuracy of {results['accuracy']:.1%}"):
        rawtorch.evaluate(classifier, shapes)


def test_a_valid_folder_or_a_share_is_held_out_and_leaves_the_head_alone(on_all, shapes, place, tmp_path):
    shutil.copytree(shapes, tmp_path / "train")
    place("disc_40", tmp_path / "valid" / "disc" / "new.jpg")
    own, share = rawtorch.train(tmp_path, **TINY), rawtorch.train(shapes, **HELD_OUT)
    assert [(c.results["n_train"], c.results["n_valid"]) for c in (own, share)] == [(36, 1), (30, 6)]
    assert not own.results.is_out_of_fold and not share.results.is_out_of_fold
    assert torch.allclose(own.model.head.weight, rawtorch.load(on_all).model.head.weight, atol=1e-3)


def test_a_class_of_one_photo_is_learned_but_not_scored(shapes, place, tmp_path, capsys):
    place("square_1", shutil.copytree(shapes, tmp_path / "photos") / "square" / "1.jpg")
    results = rawtorch.train(tmp_path / "photos", **TINY).results
    assert (results["n_train"], results["n_valid"]) == (37, 36) and "not scored: square" in capsys.readouterr().err


@pytest.mark.parametrize("options", [{"penalty": 0.01}, {"balance": True}])
def test_labels_that_mean_nothing_score_near_chance_out_of_fold(options):
    features, targets = clusters(150, distance=0, width=300)
    head, out_of_fold = probe(features, targets, **options)
    assert accuracy(out_of_fold, targets) < 0.45 and accuracy(head(features), targets) > 0.8


@pytest.mark.parametrize("penalty", [None, 0.01, 2000])
def test_confidence_on_new_photos_is_their_accuracy_whatever_the_penalty(penalty):
    head, _ = probe(*clusters(600, distance=1.5), penalty=penalty)
    features, targets = clusters(6000, distance=1.5, seed=1)
    confidence = head(features).softmax(dim=1).amax(dim=1).mean().item()
    assert confidence == pytest.approx(accuracy(head(features), targets), abs=0.04)


@pytest.mark.parametrize("penalty", [1.0, 100.0])
def test_a_head_that_gets_every_photo_right_still_has_the_best_weights(penalty):
    features, targets = clusters(150, distance=4, width=300)
    weight, bias = SOLVERS["single-label"](features.numpy(), targets.numpy(), 3).fit(list(range(150)), penalty)
    best = LogisticRegression(C=1 / penalty, solver="newton-cg", tol=1e-12).fit(features.double(), targets)
    new = clusters(500, distance=2, width=300, seed=1)[0].double().numpy()
    assert abs(softmax(new @ weight.T + bias, axis=1) - best.predict_proba(new)).max() < 0.005


def test_a_strong_penalty_is_not_marked_down_for_being_unsure():
    features, targets = clusters(600, distance=3)
    solver = SOLVERS["single-label"](features.numpy(), targets.numpy(), 3)
    losses = list(solver.losses((list(range(300)), list(range(300, 600)))))
    assert losses[0] < 1.1 * min(losses)  # with round clusters, the strongest penalty points the right way too


def test_no_fold_has_a_say_in_its_own_penalty_and_the_search_ends_when_every_loss_rises():
    curves, asked = {0: [0, 9, 9, 9, 9], 1: [5, 4, 3, 4, 5], 2: [5, 4, 3, 4, 5]}, set()

    def losses(holdout):
        for place, loss in enumerate(curves[holdout[1][0]]):
            asked.add(place)
            yield loss

    solver = SimpleNamespace(penalties=[1000, 100, 10, 1, 0.1], losses=losses)
    with ThreadPoolExecutor(1) as pool:
        assert _best_penalties(solver, [([], [fold]) for fold in curves], pool) == [10, 1000, 1000, 1000]
    assert asked == {0, 1, 2, 3}


def test_any_photo_can_be_found_suspect(sample, tmp_path):
    for path in sorted(sample.glob("*.jpg")):
        if (label := rawtorch.label_from_name(path)) in ("cross", "disc"):
            label = {"disc_1": "cross", "disc_2": "cross", "Cross_3": "disc"}.get(path.stem, label)
            (tmp_path / label).mkdir(exist_ok=True)
            shutil.copy(path, tmp_path / label)
    suspects = rawtorch.train(tmp_path, **TINY | {"size": 96}).results.suspects
    assert {"disc_1.jpg", "disc_2.jpg", "Cross_3.jpg"} <= {row.file.rpartition("/")[2] for row in suspects}
    assert len(suspects) <= 6


def test_training_on_with_the_same_photos_is_as_if_a_fifth_had_been_held_out_from_the_start(on_all, shapes):
    on, afresh = rawtorch.train(shapes, model=on_all, epochs=1), rawtorch.train(shapes, **TINY, epochs=1)
    assert torch.equal(on.model.head.weight, afresh.model.head.weight)
    assert rawtorch.evaluate(on, shapes)["n"] == on.results["n_valid"] == 6


def test_training_on_with_other_photos_keeps_the_head_and_validates_on_new_ones(on_all, shapes, place, tmp_path):
    for shape in ("Cross", "disc", "triangle"):
        for number in (1, *range(21, 31)):
            place(f"{shape}_{number}", tmp_path / shape.lower() / f"{number}.jpg")
    run = planned(tmp_path, model=on_all, epochs=1)
    assert not run.has_probe
    with pytest.raises(InputError, match="trained on all"):
        rawtorch.evaluate(run.classifier, shapes)
    assert len(run.split.valid) == 6 and "1.jpg" not in [photo.path.name for photo in run.split.valid]


def test_a_learner_validates_on_photos_that_its_head_never_saw(on_all, model_folder, shapes, tmp_path):
    classifier = rawtorch.load(on_all)
    before = classifier.model.head.weight.clone()
    learn = to_learner(classifier, data=shapes, path=tmp_path)
    assert torch.equal(learn.model.head.weight, rawtorch.load(model_folder).model.head.weight)
    assert torch.equal(classifier.model.head.weight, before)
    back = from_learner(learn)
    assert back.architecture == classifier.architecture and rawtorch.evaluate(back, shapes)["n"] == 6

    learn.dls.train.bs = 8
    learn.fit(1, 1e-5)
    assert classifier.model.head is learn.model.head and rawtorch.evaluate(classifier, shapes)["n"] == 6
    classifier.save(tmp_path / "trained")
    assert not planned(shapes, model=tmp_path / "trained", epochs=1, seed=7).has_probe  # its body has seen the photos


def test_joined_bodies_count_alike_however_large_their_numbers():
    features, targets = clusters(90, distance=2)
    louder = features * torch.tensor([1.0] * 10 + [1000.0] * 30)
    assert torch.allclose(
        probe(features, targets, widths=[10, 30])[1], probe(louder, targets, widths=[10, 30])[1], atol=0.01
    )


def test_the_default_model_is_saved_whole_and_trains_on(shapes, tmp_path):
    trained = rawtorch.train(shapes, tmp_path / "model", size=56)
    loaded, photos = rawtorch.load(tmp_path / "model"), read_photos(shapes).photos[:4]
    assert loaded.recipe.model == PRESETS["balanced"]["model"] and loaded.model.head.in_features == 384 + 1280
    assert torch.equal(loaded.logits(photos), trained.logits(photos))

    preprocessing = loaded.preprocessing
    images = torch.stack([preprocessing.transforms()(preprocessing.read(photo.path)) for photo in photos])
    features = body_features(loaded.model.body, photos, preprocessing)
    with evaluating(loaded.model):
        assert torch.allclose(features, loaded.model.body(images), atol=1e-3)
        assert loaded.model.body.bodies[0].forward_features(images).std(dim=1).min() > 0

    tuned = rawtorch.train(shapes, model=tmp_path / "model", epochs=1, batch_size=8)
    for old, new in zip(loaded.model.body.bodies, tuned.model.body.bodies, strict=True):
        assert not torch.equal([*old.parameters()][-1], [*new.parameters()][-1])


@pytest.mark.parametrize("partner, extra", [("", 0), ("+resnet18", 512)])
def test_the_best_presets_transformer_gives_four_class_tokens(shapes, tmp_path, monkeypatch, partner, extra):
    small = "vit_small_patch14_dinov2"  # stands in for the large download, and is named without its weights
    monkeypatch.setitem(PRESETS, "best", {"model": f"{small}.lvd142m+convnext_base"})
    trained = rawtorch.train(shapes, tmp_path / "model", model=small + partner, size=56)
    loaded, photos = rawtorch.load(tmp_path / "model"), read_photos(shapes).photos[:4]
    assert loaded.model.head.in_features == 4 * 384 + extra
    assert torch.equal(loaded.logits(photos), trained.logits(photos))

    preprocessing, body = loaded.preprocessing, loaded.model.body
    images = torch.stack([preprocessing.transforms()(preprocessing.read(photo.path)) for photo in photos])
    features = body_features(body, photos, preprocessing)
    with evaluating(body):
        assert torch.allclose(features, body(images), atol=1e-3)
        transformer = (body.bodies[0] if partner else body).network
        assert torch.allclose(features[:, 3 * 384 : 4 * 384], transformer(images), atol=1e-3)
    assert heat_maps(loaded.model, images).shape == (4, 56, 56)

    tuned = rawtorch.train(shapes, model=tmp_path / "model", epochs=1, batch_size=8)
    assert not torch.equal([*body.parameters()][-1], [*tuned.model.body.parameters()][-1])
    assert rawtorch.export(tmp_path / "model", tmp_path / "model.onnx")  # which refuses a file that predicts otherwise


@pytest.mark.parametrize("n_photos", [30, 90])
def test_columns_that_no_photo_uses_change_nothing(n_photos):
    """With 30 photos only the padded features are fitted in the photos' own basis, and with 90 neither."""
    generator, targets = torch.Generator().manual_seed(0), torch.arange(n_photos) % 3
    features = torch.randn(n_photos, 20, generator=generator) + targets[:, None] / 2
    turn = torch.linalg.qr(torch.randn(80, 20, generator=generator)).Q.T  # into 80 columns, keeping each distance
    narrow, wide = nn.Linear(20, 3), nn.Linear(80, 3)
    fit_probe(narrow, features, targets, SingleLabel(), [], penalty=2.0)
    fit_probe(wide, features @ turn, targets, SingleLabel(), [], penalty=8.0)  # the penalty is for a mean variance of 1
    new = torch.randn(10, 20, generator=generator)
    assert torch.allclose(narrow(new).softmax(dim=1), wide(new @ turn).softmax(dim=1), atol=2e-3)


def test_bodies_that_need_other_input_are_not_joined(shapes):
    with pytest.raises(InputError, match="differently normalised"):
        rawtorch.train(shapes, model="resnet18+vit_tiny_patch16_224")


def test_features_in_16_bits_are_close_cached_apart_and_never_infinite(shapes):
    body = nn.Sequential(nn.Flatten(), nn.Linear(3 * 8 * 8, 4))
    photos, preprocessing = read_photos(shapes).photos, rawtorch.Preprocessing.for_size(8)
    exact, quick = (body_features(body, photos, preprocessing, dtype) for dtype in (None, torch.bfloat16))
    assert quick.dtype == torch.float32 and not torch.equal(quick, exact) and torch.allclose(quick, exact, atol=0.05)
    body[1].weight.data *= 1e6
    assert body_features(body, photos, preprocessing, torch.float16).isfinite().all()


def test_beside_validation_photos_only_enough_folds_are_fitted(shapes, place, tmp_path, monkeypatch):
    monkeypatch.setattr("rawtorch.fast.probe._ENOUGH_TO_JUDGE", 10)

    def share_held_out(**options):
        run = planned(shapes, **options)
        _, predictions = train_probe(run)
        return len(predictions.photos) / len(run.split.train)

    assert share_held_out(**HELD_OUT) < 0.5
    assert share_held_out(**HELD_OUT, class_weights=True) == share_held_out(**TINY) == 1

    shutil.copytree(shapes, tmp_path / "train")
    for shape in ("Cross", "disc", "triangle"):
        place(f"{shape}_13", tmp_path / "valid" / shape.lower() / "13.jpg")
    assert rawtorch.cv(tmp_path, **TINY).results["n"] == 36
