"""A converted model predicts as its Learner does, or is refused by name."""

import pickle
import subprocess
import sys
from functools import partial

import fastai.vision.all as fastai
import pytest
import torch
from conftest import refusal
from torch import nn

import rawtorch
from rawtorch import InputError
from rawtorch.interop import from_learner, to_learner


@pytest.fixture(scope="module")
def make_learner(shapes):
    def make(arch="test_resnet", item=None, batch=None, label=fastai.parent_label, blocks=None, **options):
        block = fastai.DataBlock(
            blocks or (fastai.ImageBlock, fastai.CategoryBlock),
            get_items=fastai.get_image_files,
            get_y=label,
            splitter=fastai.RandomSplitter(seed=0),
            item_tfms=fastai.Resize(48) if item is None else item,
            batch_tfms=batch,
        )
        torch.manual_seed(0)
        dls = block.dataloaders(shapes, bs=14, num_workers=0, device="cpu")
        learn = fastai.vision_learner(dls, arch, pretrained=False, **options)
        with learn.no_bar(), learn.no_logging():
            learn.fit(1, 1e-3)
        return learn

    return make


def assert_predicts_alike(learn, classifier, sample):
    photos = [sample / f"square_{number}.jpg" for number in range(1, 4)]
    for photo, ours in zip(photos, classifier.predict(photos), strict=True):
        with learn.no_bar():
            label, _, probabilities = learn.predict(photo)
        assert ours.label == str(label)
        assert [ours.probabilities[name] for name in classifier.classes] == pytest.approx(
            probabilities.tolist(), abs=1e-4
        )


def own_statistics():
    return [fastai.Normalize.from_stats([0.3, 0.4, 0.5], [0.1, 0.2, 0.3], cuda=False)]


LEARNERS = {
    "torchvision resnet": lambda: {"arch": fastai.resnet18},
    "torchvision squeezenet": lambda: {"arch": fastai.squeezenet1_1},
    "torchvision mobilenet": lambda: {"arch": fastai.mobilenet_v3_small},
    "timm convnext": lambda: {"arch": "test_convnext", "drop_path_rate": 0.1},
    "timm transformer": lambda: {"arch": "test_vit", "img_size": 48},
    "head options": lambda: {"lin_ftrs": [32, 16], "concat_pool": False, "ps": 0.1, "bn_final": True},
    "linear first": lambda: {"lin_first": True, "first_bn": False},
    "plain custom head": lambda: {
        "custom_head": nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(96, 3))
    },
    "crop, not square": lambda: {
        "item": fastai.Resize((40, 56), resamples=(fastai.Image.BICUBIC, fastai.Image.NEAREST))
    },
    "squish, not square": lambda: {"item": fastai.Resize((56, 40), "squish")},
    "pad, reflected": lambda: {"item": fastai.Resize(48, "pad")},
    "pad, zeros": lambda: {"item": fastai.Resize((40, 56), "pad", "zeros")},
    "pad, border": lambda: {"item": fastai.Resize((56, 40), "pad", "border")},
    "RandomResizedCrop": lambda: {"item": fastai.RandomResizedCrop((40, 56)), "batch": fastai.aug_transforms()},
    "presizing": lambda: {"item": fastai.Resize(115), "batch": fastai.aug_transforms(size=48)},
    "presizing by crop": lambda: {
        "item": fastai.Resize(90),
        "batch": fastai.aug_transforms(size=(40, 56), min_scale=0.75),
    },
    "own statistics": lambda: {"item": fastai.Resize(64), "batch": fastai.aug_transforms(size=48) + own_statistics()},
    "boolean labels": lambda: {"label": lambda path: path.parent.name == "disc"},
    "number labels": lambda: {"label": lambda path: 2 * len(path.parent.name)},
    "mixup": lambda: {"cbs": fastai.MixUp(), "loss_func": fastai.LabelSmoothingCrossEntropy()},
}


@pytest.mark.parametrize("name", LEARNERS)
def test_what_people_build_converts(make_learner, sample, tmp_path, name):
    learn = make_learner(**LEARNERS[name]())
    rawtorch.convert(learn, tmp_path / "model")
    assert_predicts_alike(learn, rawtorch.load(tmp_path / "model"), sample)


def test_the_learner_stays_as_it_was(make_learner):
    learn = make_learner()
    learn.model.train()
    weights, state = [t.clone() for t in learn.model.state_dict().values()], torch.get_rng_state()
    from_learner(learn)
    assert learn.model.training and len(learn.dls.train_ds) and torch.equal(state, torch.get_rng_state())
    assert all(map(torch.equal, weights, learn.model.state_dict().values()))


def test_an_export_from_a_gpu_whose_functions_are_gone(cli, make_learner, sample, tmp_path, monkeypatch):
    def is_disc(path):
        return path.parent.name == "disc"

    is_disc.__module__, is_disc.__qualname__ = "__main__", "is_disc"
    learn = make_learner(label=is_disc, batch=own_statistics())
    with monkeypatch.context() as patch:
        patch.setattr(sys.modules["__main__"], "is_disc", is_disc, raising=False)
        patch.setattr(torch.serialization, "location_tag", lambda storage: "cuda:0")
        for holder in (learn.dls, *learn.dls.loaders):
            patch.setattr(holder, "_device", torch.device("cuda"), raising=False)
        learn.opt = None
        torch.save(learn, tmp_path / "export.pkl", pickle_module=pickle)
    with pytest.raises(AttributeError, match="is_disc"), pytest.warns(UserWarning):
        fastai.load_learner(tmp_path / "export.pkl")
    assert cli("convert", tmp_path / "export.pkl", "--out", tmp_path / "model")[0] == 0
    assert_predicts_alike(learn, rawtorch.load(tmp_path / "model"), sample)


def test_a_converted_export_runs_without_fastai_and_trains_on(cli, make_learner, shapes, tmp_path):
    make_learner(item=fastai.Resize(64), batch=fastai.aug_transforms(size=48)).export(tmp_path / "export.pkl")
    assert cli("convert", tmp_path / "export.pkl", "--out", tmp_path / "model")[0] == 0
    script = "import sys; sys.modules['fastai'] = None; from rawtorch.cli import main; sys.exit(main(sys.argv[1:]))"
    command = ["train", shapes, "--model", tmp_path / "model", "--epochs", "1", "--out", tmp_path / "more"]
    done = subprocess.run([sys.executable, "-c", script, *command], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert rawtorch.load(tmp_path / "more").preprocessing == rawtorch.load(tmp_path / "model").preprocessing


class Invert(fastai.Transform):
    order = 20

    def encodes(self, image: fastai.TensorImage):
        return image.max() - image


class Halve(nn.Module):
    def forward(self, features):
        return features / 2


class Sharpen(fastai.Callback):
    def after_pred(self):
        self.learn.pred = 3 * self.pred


REFUSED = {
    "item transform Invert": lambda: {"item": [fastai.Resize(48), Invert()]},
    "batch transform Invert": lambda: {"batch": Invert()},
    "layer Halve": lambda: {"custom_head": nn.Sequential(fastai.create_head(96, 3), Halve())},
    "callback Sharpen": lambda: {"cbs": Sharpen()},
    "multi-label": lambda: {
        "blocks": (fastai.ImageBlock, fastai.MultiCategoryBlock),
        "label": lambda p: [p.parent.name],
    },
    "regression": lambda: {"blocks": (fastai.ImageBlock, fastai.RegressionBlock), "label": lambda path: 1.0},
    "PILImageBW": lambda: {"blocks": (fastai.ImageBlock(fastai.PILImageBW), fastai.CategoryBlock), "n_in": 1},
    "xresnet18": lambda: {"arch": fastai.xresnet18},
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_carried_over_is_refused_by_name(make_learner, tmp_path, words):
    learn = make_learner(**REFUSED[words]())
    with pytest.raises(InputError, match=words):
        rawtorch.convert(learn, tmp_path / "model")
    assert not any(tmp_path.iterdir())


def test_segmentation_is_refused(shapes):
    def mask(path):
        return fastai.np.zeros(fastai.image_size(path)[::-1], "uint8")

    paths = sorted(shapes.glob("*/*.jpg"))
    dls = fastai.SegmentationDataLoaders.from_label_func(
        shapes, paths, mask, codes=["a"], item_tfms=fastai.Resize(32), bs=4
    )
    with pytest.raises(InputError, match="segmentation"):
        from_learner(fastai.Learner(dls, nn.Conv2d(3, 1, 1)))


def test_a_change_that_has_no_name_is_caught_by_the_check(make_learner):
    learn = make_learner()
    learn.model[0].model.bn1.eps = 0.01
    with pytest.raises(InputError, match="faithfully"):
        from_learner(learn)
    learn.model[0].model.act1 = Halve()
    with pytest.raises(InputError, match="Halve at model.act1"):
        from_learner(learn)


@pytest.mark.parametrize("write, words", [(partial(torch.save, {}), "learn.export()"), (lambda p: p.touch(), "whole")])
def test_other_files_are_refused(cli, tmp_path, write, words):
    write(tmp_path / "model.pth")
    assert words in refusal(cli("convert", tmp_path / "model.pth", "--out", tmp_path / "model"))


def test_the_way_back(model_folder, shapes, sample):
    classifier = rawtorch.load(model_folder)
    assert_predicts_alike(to_learner(model_folder), classifier, sample)
    learn = to_learner(model_folder, data=shapes)
    assert learn.validate()[1] == pytest.approx(classifier.results["accuracy"])
    assert len(learn.dls.valid_ds) == classifier.results["n_valid"]
