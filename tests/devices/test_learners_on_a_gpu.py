"""`diagnose`, `port` and `convert`, given a Learner that is on the device. Lesson 20 has a plainer case of each."""

import subprocess
import sys
from copy import deepcopy

import fastai.vision.all as fastai
import pytest
import torch
from torch import nn
from watching import DEVICE, needs_gpu

import rawtorch
from rawtorch.interop import diagnose, port

pytestmark = [pytest.mark.devices, needs_gpu]
WEIGHTS = torch.tensor([1.0, 2.0, 7.0])


@pytest.fixture
def learn(shapes, tmp_path):
    torch.manual_seed(0)
    batch_tfms = [*fastai.aug_transforms(), fastai.Normalize.from_stats(*fastai.imagenet_stats)]
    options = {"item_tfms": fastai.Resize(32), "batch_tfms": batch_tfms, "bs": 8, "num_workers": 0}
    dls = fastai.ImageDataLoaders.from_folder(shapes, valid_pct=0.3, seed=0, **options)
    loss_func = fastai.CrossEntropyLossFlat(weight=WEIGHTS.to(DEVICE))
    learn = fastai.vision_learner(dls, "test_resnet", pretrained=False, loss_func=loss_func, path=tmp_path)
    learn.fit(1)
    assert next(learn.model.parameters()).device.type == DEVICE.type
    return learn


@pytest.mark.parametrize("device", [DEVICE.type, "cpu"])
def test_diagnose_compares_class_weights_wherever_they_are(learn, device):
    def causes(weights):
        model = deepcopy(learn.model).to(device)
        optimizer = torch.optim.AdamW(model.parameters())

        def step(images, labels):
            nn.functional.cross_entropy(model(images.to(device)), labels.to(device), weights.to(device)).backward()
            optimizer.step()
            optimizer.zero_grad()

        diagnosis = diagnose(learn, model=model, optimizer=optimizer, step=step)
        return [finding.cause for finding in diagnosis.findings if finding.aspect == "loss"]

    assert causes(WEIGHTS) == [] and causes(WEIGHTS.flip(0)) == ["class weights"]
    assert next(learn.model.parameters()).device.type == DEVICE.type


def test_a_port_is_proved_and_trains_on_the_device(learn, shapes, tmp_path):
    project = port(learn, tmp_path / "project", lambda learn: learn.fit_one_cycle(1, cbs=fastai.MixUp()))
    assert project.proof.difference < 1e-10
    assert next(learn.model.parameters()).device.type == DEVICE.type
    for command in (["train.py"], ["predict.py", shapes / "disc" / "1.jpg"]):
        done = subprocess.run([sys.executable, *command], cwd=project.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr


def test_a_learner_and_its_export_convert(learn, shapes, tmp_path):
    photos = sorted(shapes.glob("*/1.jpg"))
    theirs, _ = learn.get_preds(dl=learn.dls.test_dl(photos))
    learn.export()
    for source, name in ((learn, "live"), (tmp_path / "export.pkl", "exported")):
        ours = rawtorch.convert(source, tmp_path / name).probabilities(photos)
        assert torch.allclose(ours, theirs, atol=0.01)  # a GPU's convolutions may keep only three digits
