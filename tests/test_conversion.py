"""A converted model predicts as its Learner does, or is refused by name."""

import pickle
import sys
from contextlib import nullcontext
from dataclasses import replace

import fastai.vision.all as fastai
import pytest
import timm
import torch
import torchvision
from conftest import same_weights
from safetensors.torch import load_file
from torch import nn

import rawtorch
from rawtorch import InputError
from rawtorch.interop import from_learner, to_learner
from rawtorch.models.transfer import layer_groups
from rawtorch.saving.converted import build_converted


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
    "torchvision alexnet": lambda: {"arch": fastai.alexnet, "item": fastai.Resize(64)},
    "pooling apart": lambda: {
        "custom_head": nn.Sequential(fastai.AdaptiveConcatPool2d(), nn.Sequential(nn.Flatten(), nn.Linear(192, 3)))
    },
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
    converted = rawtorch.load(tmp_path / "model")
    assert_predicts_alike(learn, converted, sample)
    assert_export_converts_alike(learn, converted, tmp_path)


def assert_export_converts_alike(learn, converted, tmp_path):
    learn.export(tmp_path / "export.pkl")
    from_file = rawtorch.convert(tmp_path / "export.pkl", tmp_path / "from_file")
    assert (from_file.classes, from_file.task) == (converted.classes, converted.task)
    assert from_file.preprocessing == converted.preprocessing and same_weights(
        tmp_path / "from_file", tmp_path / "model"
    )


def block_of(kind, label, **options):
    return {"blocks": (fastai.ImageBlock, kind), "label": label, **options}


OTHER_TARGETS = {
    "several labels": lambda: block_of(
        fastai.MultiCategoryBlock,
        lambda path: [path.parent.name, path.stem[-1]],
        loss_func=fastai.BCEWithLogitsLossFlat(thresh=0.3),
    ),
    "one-hot labels": lambda: block_of(
        fastai.MultiCategoryBlock(encoded=True, vocab=["round", "even"]),
        lambda path: [path.parent.name == "disc", int(path.stem) % 2 == 0],
    ),
    "a number": lambda: block_of(fastai.RegressionBlock, lambda path: float(path.stem), y_range=(0, 13)),
    "two numbers": lambda: block_of(fastai.RegressionBlock, lambda path: [float(path.stem), 1.0]),
    "a point": lambda: block_of(fastai.PointBlock, lambda path: torch.tensor([9.0, 20.0]), y_range=(-1, 1)),
}


@pytest.mark.parametrize("name", OTHER_TARGETS)
def test_other_targets_convert(make_learner, sample, tmp_path, name):
    learn = make_learner(**OTHER_TARGETS[name]())
    converted = rawtorch.convert(learn, tmp_path / "model")
    with learn.no_bar():
        labels, _, outputs = learn.predict(sample / "square_1.jpg")
    assert torch.allclose(
        converted.probabilities([sample / "square_1.jpg"])[0], outputs.as_subclass(torch.Tensor), atol=1e-4
    )
    if "labels" in name:
        assert converted.predict(sample / "square_1.jpg")[0].label == " ".join(labels)
    assert_export_converts_alike(learn, converted, tmp_path)


def test_points_on_photos_of_one_size_convert(sample, tmp_path):
    paths = [tmp_path / f"{number}.png" for number in range(1, 7)]
    for path in paths:
        fastai.Image.open(sample / f"disc_{path.stem}.jpg").resize((64, 48)).save(path)
    blocks, batch = (fastai.ImageBlock, fastai.PointBlock), fastai.aug_transforms(size=(36, 48))
    dls = fastai.DataBlock(blocks, get_y=lambda path: torch.ones(2), batch_tfms=batch).dataloaders(paths, bs=2)
    learn = fastai.vision_learner(dls, "test_resnet", pretrained=False, y_range=(-1, 1))
    converted = rawtorch.convert(learn, tmp_path / "model")
    assert converted.preprocessing.shape == (48, 64) and converted.results["max_difference"] < 1e-4
    assert_export_converts_alike(learn, converted, tmp_path)


@pytest.mark.parametrize("library", ["timm", "torchvision"])
def test_a_learner_round_a_whole_network_converts(make_learner, sample, library):
    model = timm.create_model("test_convnext", num_classes=3) if library == "timm" else fastai.resnet18(num_classes=3)
    learn = fastai.Learner(make_learner().dls, model)
    assert_predicts_alike(learn, from_learner(learn), sample)


@pytest.mark.parametrize("arch", [fastai.resnet18, "test_resnet"])
def test_converted_weights_load_into_plain_pytorch(make_learner, tmp_path, arch):
    learn, name = make_learner(arch), getattr(arch, "__name__", arch)
    converted = rawtorch.convert(learn, tmp_path / "model")
    weights = load_file(tmp_path / "model/model.safetensors")
    plain, images = rawtorch.create_model(name, 3, pretrained=False), torch.rand(2, 3, 48, 48)
    plain.load_state_dict(weights)
    assert torch.equal(plain.eval()(images), learn.model.eval()(images))
    assert [len(group) for group in layer_groups(converted.model)] == [len(group) for group in learn.opt.param_lists]

    network = timm.create_model(name) if arch == name else torchvision.models.resnet18()
    body = {key.removeprefix("body.").removeprefix("model."): weights[key] for key in weights if "head." not in key}
    assert tuple(network.load_state_dict(body, strict=False)) == (["fc.weight", "fc.bias"], [])


@pytest.mark.parametrize("arch, first", [(fastai.squeezenet1_1, "0.0"), ("test_resnet", "model.conv1.0")])
def test_a_folder_converted_by_the_first_release_opens(make_learner, sample, tmp_path, arch, first):
    learn = make_learner(arch, fastai.Resize(64), fastai.aug_transforms(size=48))
    converted = from_learner(learn)
    architecture = {
        key: value for key, value in converted.architecture.items() if key not in ("plain_names", "options")
    }
    model = build_converted(architecture)
    assert {"body.rescale.rows", f"body.network.{first}.weight"} <= model.state_dict().keys()
    model.body.network.load_state_dict(learn.model[0].state_dict())
    model.body.rescale.load_state_dict(converted.model.body.rescale.state_dict())
    model.head.load_state_dict(converted.model.head.state_dict())
    replace(converted, model=model, architecture=architecture).save(tmp_path / "model")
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
    "PILImageBW": lambda: {"blocks": (fastai.ImageBlock(fastai.PILImageBW), fastai.CategoryBlock), "n_in": 1},
    "regression model whose loss applies sigmoid": lambda: block_of(
        fastai.RegressionBlock, lambda path: 1.0, loss_func=fastai.BCEWithLogitsLossFlat()
    ),
    "4 outputs for 3 classes": lambda: {"n_out": 4},
    "item transform CropPad": lambda: {"item": [fastai.Resize(51), fastai.CropPad(48, order=2)]},
    "neither torchvision nor timm|layer ConvLayer": lambda: {"arch": fastai.xresnet18},
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_carried_over_is_refused_by_name(make_learner, tmp_path, words):
    learn = make_learner(**REFUSED[words]())
    learn.export(tmp_path / "export.pkl")
    for source in (learn, tmp_path / "export.pkl"):
        with pytest.raises(InputError, match=words):
            rawtorch.convert(source, tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_segmentation_is_refused(shapes):
    def mask(path):
        return fastai.np.zeros(fastai.image_size(path)[::-1], "uint8")

    paths = sorted(shapes.glob("*/*.jpg"))
    dls = fastai.SegmentationDataLoaders.from_label_func(
        shapes, paths, mask, codes=["a"], item_tfms=fastai.Resize(32), bs=4
    )
    with pytest.raises(InputError, match="segmentation"):
        from_learner(fastai.Learner(dls, nn.Conv2d(3, 1, 1)))


def halve(layer, inputs, output):
    return output / 2


CHANGES = {
    "changed layer BatchNorm2d at bn1": lambda body: setattr(body.bn1, "eps", 0.01),
    "Halve at (0.model.)?act1": lambda body: setattr(body, "act1", Halve()),
    "GELU at act1": lambda body: setattr(body, "act1", nn.GELU()),
    "Identity at maxpool": lambda body: setattr(body, "maxpool", nn.Identity()),
    "faithfully|hook": lambda body: body.act1.register_forward_hook(halve),
}


@pytest.mark.parametrize("words", CHANGES)
def test_a_changed_body_is_refused(make_learner, tmp_path, words):
    learn = make_learner()
    CHANGES[words](learn.model[0].model)
    learn.export(tmp_path / "export.pkl")
    for source in (learn, tmp_path / "export.pkl"):
        with pytest.raises(InputError, match=words):
            rawtorch.convert(source, tmp_path / "model")


@pytest.mark.parametrize("acts", [False, True])
def test_an_export_has_the_classes_of_a_notebook_whole(make_learner, tmp_path, acts):
    class Noisy(fastai.Transform):  # cloudpickle cannot name a class that is defined here, so it stores it
        split_idx = 0

        def encodes(self, images: fastai.TensorImage):
            return images.flip(2)

    mine = type("Mine", (fastai.Callback,), {"after_pred" if acts else "after_epoch": lambda self: None})
    make_learner(batch=Noisy(), cbs=mine()).export(tmp_path / "export.pkl")
    with pytest.raises(InputError, match="callback Mine") if acts else nullcontext():
        assert rawtorch.convert(tmp_path / "export.pkl", tmp_path / "model").classes == ["cross", "disc", "triangle"]


def test_there_and_back_again(model_folder, sample):
    classifier = rawtorch.load(model_folder)
    again = from_learner(to_learner(model_folder))
    assert again.architecture == classifier.architecture and again.preprocessing == classifier.preprocessing
    assert again.predict(sample / "disc_1.jpg") == classifier.predict(sample / "disc_1.jpg")


def test_a_learner_over_plain_parts_converts(sample):
    paths, classes = sorted(sample.glob("disc_?.jpg")), ["disc", "other"]
    datasets = [
        rawtorch.ImageDataset(paths, ["disc"] * len(paths), classes, transforms(32))
        for transforms in (rawtorch.train_transforms, rawtorch.valid_transforms)
    ]
    learn = to_learner(rawtorch.create_model("test_resnet", 2, pretrained=False), *rawtorch.make_loaders(*datasets, 4))
    assert_predicts_alike(learn, from_learner(learn), sample)


def test_the_way_back(model_folder, shapes, sample):
    classifier = rawtorch.load(model_folder)
    assert_predicts_alike(to_learner(model_folder), classifier, sample)
    learn = to_learner(model_folder, data=shapes)
    assert learn.validate()[1] == pytest.approx(classifier.results["accuracy"])
    assert len(learn.dls.valid_ds) == classifier.results["n_valid"]
