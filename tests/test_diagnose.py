"""Each cause is planted in a port that is otherwise right, and must be the only one named."""

from copy import deepcopy
from functools import partial

import fastai.vision.all as fastai
import pandas as pd
import pytest
import timm
import torch
import torch.nn.functional as F
import torchvision
from PIL import Image, ImageFilter
from sklearn.datasets import load_sample_images
from torch import nn
from torch.optim import lr_scheduler
from torch.utils.data import DataLoader, Subset
from torchvision import transforms as T

import rawtorch
from rawtorch.data.dataset import CropResize
from rawtorch.interop import diagnose
from rawtorch.models.transfer import fastai_head, hold_statistics

SIZE, STATISTICS = 40, fastai.imagenet_stats


@pytest.fixture(scope="module")
def learn(shapes):
    normalize = fastai.Normalize.from_stats(*STATISTICS, cuda=False)
    options = {"item_tfms": fastai.Resize(SIZE), "batch_tfms": normalize, "bs": 4, "num_workers": 0, "device": "cpu"}
    torch.manual_seed(0)
    dls = fastai.ImageDataLoaders.from_folder(shapes, valid_pct=0.3, seed=0, **options)
    learn = fastai.vision_learner(dls, "test_resnet", pretrained=False)
    learn.freeze()
    return learn


class Dropping(nn.Module):
    def forward(self, features):
        return F.dropout(features, 0.3)


def port(learn, folder, *mistakes):
    """The arguments for `diagnose` of a right port, but for the mistakes."""

    def choose(right, **wrong):
        return next((wrong[name] for name in mistakes if name in wrong), right)

    normalize = T.Normalize(*STATISTICS)
    frame = choose(
        CropResize(SIZE),
        squish=T.Resize((SIZE, SIZE)),
        bicubic=CropResize(SIZE, resample=Image.Resampling.BICUBIC),
        squish_nearest=T.Resize((SIZE, SIZE), T.InterpolationMode.NEAREST),
        resize_first=T.Compose([T.Resize(SIZE), T.CenterCrop(SIZE)]),
        random_crop=T.RandomResizedCrop(SIZE),
        larger=CropResize(SIZE + 8),
        blur=lambda picture: CropResize(SIZE)(picture).filter(ImageFilter.GaussianBlur(1)),
    )
    to_tensor = choose([T.ToTensor()], bytes=[T.PILToTensor(), torch.Tensor.float])
    channels = choose([], bgr=[lambda image: image.flip(0)])
    levels = choose([normalize], raw=[], twice=[normalize] * 2, halves=[T.Normalize(0.5, 0.5)])
    relabel = choose(None, reorder=lambda label: (label + 1) % 3, merge=lambda label: label // 2)
    dataset = torchvision.datasets.ImageFolder(folder, T.Compose([frame, *to_tensor, *channels, *levels]), relabel)

    body = timm.create_model("test_resnet", num_classes=0, global_pool="", **choose({}, gelu={"act_layer": "gelu"}))
    head = choose(fastai_head(96, 3), small_head=nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(96, 3)))
    head.extend(choose([], model_softmax=[nn.Softmax(dim=1)], nll=[nn.LogSoftmax(dim=1)], dropping=[Dropping()]))
    model = nn.Sequential(body, head)
    if "unfrozen" not in mistakes:
        rawtorch.freeze(model, train_norms="frozen_norms" not in mistakes)

    groups = [
        {"params": [p for p in part.parameters() if (p.ndim > 1) == is_matrix], "weight_decay": decay}
        for part in model
        for is_matrix, decay in ((True, choose(0.01, more_decay=0.1)), (False, choose(0.0, decay_all=0.01)))
    ]
    adam = choose(torch.optim.AdamW, l2=torch.optim.Adam, amsgrad=partial(torch.optim.AdamW, amsgrad=True))
    settings = {"eps": choose(1e-5, eps=1e-8), "betas": choose((0.9, 0.99), betas=(0.9, 0.999))}
    optimizer = adam(groups, lr=choose(1e-3, faster=3e-3), **settings)
    n_steps = 3 * len(learn.dls.train)
    scheduler = choose(
        lambda: rawtorch.one_cycle(optimizer, n_steps),
        torch_cycle=lambda: lr_scheduler.OneCycleLR(optimizer, 1e-3, n_steps),
        cosine=lambda: lr_scheduler.CosineAnnealingLR(optimizer, n_steps),
        short=lambda: lr_scheduler.OneCycleLR(optimizer, 1e-3, 3),
    )()
    loss_func = choose(
        F.cross_entropy,
        nll=F.nll_loss,
        softmax=lambda logits, labels: F.cross_entropy(logits.softmax(dim=1), labels),
        smoothing=partial(F.cross_entropy, label_smoothing=0.1),
        weighted=partial(F.cross_entropy, weight=torch.tensor([1.0, 2.0, 7.0])),
    )

    def step(images, labels):
        if "held_norms" in mistakes:
            hold_statistics(body)
        if "zero_first" in mistakes:
            optimizer.zero_grad()
        loss_func(model(images), labels).backward()
        if "clip" in mistakes:
            nn.utils.clip_grad_norm_(model.parameters(), 0.01)
        if "early" in mistakes:
            scheduler.step()
        optimizer.step()
        if not {"zero_first", "no_zero"} & set(mistakes):
            optimizer.zero_grad()
        if not {"early", "per_epoch"} & set(mistakes):
            scheduler.step()

    return {
        "loader": DataLoader(dataset, batch_size=5, shuffle=True),
        "model": model,
        "optimizer": optimizer,
        "scheduler": scheduler,
        "step": step,
        "validate": choose(rawtorch.validate, no_eval=lambda model, loader: [model(images) for images, _ in loader]),
        "fit": lambda learn: learn.fit_one_cycle(3, 1e-3),
    }


PLANTED = {
    "raw": ["normalisation missing"],
    "twice": ["normalisation doubled"],
    "halves": ["other statistics"],
    "bytes": ["0-255 for 0-1"],
    "bgr": ["channel order"],
    "squish": ["crop against squish"],
    "bicubic": ["interpolation"],
    "resize_first": ["resizing before cropping"],
    "random_crop": ["random validation transforms"],
    "larger": ["input size"],
    "reorder": ["class order"],
    "no_eval": ["training mode in validation"],
    "dropping": ["training mode in validation"],
    "small_head": ["other layers"],
    "softmax": ["softmax before the loss"],
    "model_softmax": ["softmax before the loss"],
    "smoothing": ["label smoothing"],
    "frozen_norms": ["frozen BatchNorm"],
    "held_norms": ["frozen BatchNorm"],
    "unfrozen": ["frozen layers"],
    "no_zero": ["missing zero_grad"],
    "eps": ["Adam's eps"],
    "betas": ["Adam's betas"],
    "l2": ["L2 against decoupled decay"],
    "decay_all": ["decay on bias and norm"],
    "more_decay": ["amount of decay"],
    "torch_cycle": ["schedule's shape"],
    "cosine": ["schedule's shape"],
    "faster": ["learning rate"],
    "short": ["schedule's timing"],
    "per_epoch": ["schedule's timing"],
    "early": ["schedule's timing"],
    "squish_nearest bgr bytes raw": [
        *("crop against squish", "interpolation", "channel order", "0-255 for 0-1", "normalisation missing")
    ],
    "twice eps": ["normalisation doubled", "Adam's eps"],
    "softmax no_zero": ["softmax before the loss", "missing zero_grad"],
    "reorder no_eval": ["class order", "training mode in validation"],
    "l2 decay_all per_epoch": ["L2 against decoupled decay", "decay on bias and norm", "schedule's timing"],
}


@pytest.mark.filterwarnings("ignore:Detected call of")
@pytest.mark.parametrize("mistakes", PLANTED)
def test_a_planted_cause_is_named_with_its_fix_and_lesson(learn, shapes, mistakes):
    diagnosis = diagnose(learn, **port(learn, shapes, *mistakes.split()))
    assert sorted(diagnosis.causes) == sorted(PLANTED[mistakes]), diagnosis
    for finding in diagnosis.findings:
        assert finding.fix in repr(diagnosis) and f"Lesson {finding.lesson[:2]}" in diagnosis._repr_html_()


@pytest.mark.parametrize("variant", ["", "nll", "zero_first"])
def test_a_right_port_is_clean_in_every_stage(learn, shapes, variant):
    diagnosis = diagnose(learn, **port(learn, shapes, variant))
    assert not diagnosis.findings and not diagnosis.unchecked, diagnosis


@pytest.mark.parametrize(
    "mistake, stage",
    [("blur", "pixels"), ("merge", "labels"), ("gelu", "forward pass"), ("weighted", "loss")]
    + [("clip", "gradients"), ("amsgrad", "update")],
)
def test_an_unknown_cause_gets_its_stage_and_no_guess(learn, shapes, mistake, stage):
    (finding,) = diagnose(learn, **port(learn, shapes, mistake)).findings
    assert (finding.stage, finding.cause, finding.fix) == (stage, "unknown", None)


@pytest.mark.parametrize("names", [["loader"], ["model"], ["model", "optimizer"], ["model", "scheduler", "fit"]])
def test_any_pieces_will_do(learn, shapes, names):
    pieces = port(learn, shapes)
    diagnosis = diagnose(learn, **{name: pieces[name] for name in names})
    assert not diagnosis.findings and diagnosis.unchecked, diagnosis


def test_a_run_goes_on_after_a_diagnosis_as_if_there_had_been_none(learn, shapes):
    def run(is_interrupted):
        torch.manual_seed(0)
        pieces = port(learn, shapes, "no_zero")
        for number, batch in enumerate(pieces["loader"]):
            if number == 3 and is_interrupted:
                assert diagnose(learn, **pieces).causes == ["missing zero_grad"]
                diagnose(learn, **pieces | {"scheduler": None})  # the step still moves it
            if number < 6:
                pieces["step"](*batch)
        return pieces["model"].state_dict().values()

    before = deepcopy((learn.model.state_dict(), learn.opt.state_dict(), repr(learn.model)))
    assert all(map(torch.equal, run(True), run(False)))
    assert all(map(torch.equal, before[0].values(), learn.model.state_dict().values()))
    assert before[1:] == (learn.opt.state_dict(), repr(learn.model))


@pytest.fixture(scope="module")
def photographs(tmp_path_factory):
    """Pieces of scikit-learn's two photographs, with a dataframe of them."""
    folder, rows = tmp_path_factory.mktemp("photographs"), []
    for label, pixels in zip(("temple", "flower"), load_sample_images().images, strict=True):
        for number in range(12):
            Image.fromarray(pixels[9 * number :, 30 * number :][:210, : 120 + 17 * number]).save(
                folder / f"{label}{number}.png"
            )
            rows.append((f"{label}{number}.png", label))
    return folder, pd.DataFrame(rows)


@pytest.mark.parametrize("arch", ["test_vit", "test_convnext", "test_efficientnet"])
def test_other_models_data_and_optimizers(photographs, arch):
    folder, frame = photographs
    options = {"item_tfms": fastai.Resize(64, "squish"), "bs": 4, "num_workers": 0, "seed": 1, "device": "cpu"}
    dls = fastai.ImageDataLoaders.from_df(frame, folder, valid_pct=0.4, **options)
    model = timm.create_model(arch, num_classes=2, **{"img_size": 64} if "vit" in arch else {})
    learn = fastai.Learner(dls, model, fastai.LabelSmoothingCrossEntropy(), partial(fastai.SGD, mom=0.9))

    def causes(frame_photo, momentum, smoothing):
        # A list has no files to pair by.
        photos = [(frame_photo(T.ToTensor()(picture)), int(label)) for picture, label in dls.valid_ds]
        twin = deepcopy(model)
        optimizer = torch.optim.SGD(twin.parameters(), 0.01, momentum)
        step = rawtorch.make_step(twin, optimizer, loss_func=nn.CrossEntropyLoss(label_smoothing=smoothing))
        loader = DataLoader(Subset(photos, range(len(photos))))
        diagnosis = diagnose(
            learn, loader=loader, model=twin, optimizer=optimizer, step=step, fit=lambda x: x.fit(1, 0.01)
        )
        assert not diagnosis.unchecked
        return diagnosis.causes

    assert causes(T.Resize((64, 64)), 0.9, 0.1) == []
    assert causes(T.Resize((64, 64), antialias=False), 0.5, 0) == ["interpolation", "label smoothing", "momentum"]
