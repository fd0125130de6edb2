"""Each cause is planted in a port that is otherwise right, and must be the only one named."""

from copy import deepcopy
from functools import partial
from pathlib import Path

import fastai.vision.all as fastai
import pandas as pd
import pytest
import timm
import torch
import torch.nn.functional as F
import torchvision
from PIL import Image, ImageFilter
from safetensors.torch import save_file
from sklearn.datasets import load_sample_images
from torch import nn
from torch.optim import lr_scheduler
from torch.utils.data import DataLoader, Subset, SubsetRandomSampler
from torchvision import transforms as T
from torchvision.transforms import v2

import rawtorch
from rawtorch.data.augmentation import AugmentedBatches, AugTransforms
from rawtorch.data.dataset import CropResize, ImageDataset
from rawtorch.interop import compare, diagnose, from_learner, opt_func, record
from rawtorch.models.transfer import fastai_head, hold_statistics
from rawtorch.training.mixing import with_mixing
from rawtorch.training.steps import make_full_step, sgd, with_held_statistics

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
    valid = [index for index, (path, _) in enumerate(dataset.samples) if Path(path) in learn.dls.valid_ds.items]
    train = [index for index in range(len(dataset)) if index not in valid]
    valid = choose(valid, on_train=train, on_all=train + valid, on_fewer=valid[2:])

    body = timm.create_model("test_resnet", num_classes=0, global_pool="", **choose({}, gelu={"act_layer": "gelu"}))
    head = choose(fastai_head(96, 3), small_head=nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(96, 3)))
    head.extend(choose([], model_softmax=[nn.Softmax(dim=1)], nll=[nn.LogSoftmax(dim=1)], dropping=[Dropping()]))
    if "no_dropout" in mistakes:
        head[2], head[6] = nn.Identity(), nn.Identity()
    body.bn1.momentum = choose(0.1, keras_momentum=0.9)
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
        summed=partial(F.cross_entropy, reduction="sum"),
        focal=fastai.FocalLoss(),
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
        if "nudge" in mistakes:
            head[3].weight.grad += 1.0
        if "early" in mistakes:
            scheduler.step()
        optimizer.step()
        if not {"zero_first", "no_zero"} & set(mistakes):
            optimizer.zero_grad()
        if not {"early", "per_epoch"} & set(mistakes):
            scheduler.step()

    return {
        "loader": DataLoader(dataset, batch_size=5, sampler=SubsetRandomSampler(valid)),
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
    "on_train": ["validation on training photos"],
    "on_all": ["validation on training photos"],
    "on_fewer": ["other split"],
    "no_dropout": ["dropout rates"],
    "keras_momentum": ["BatchNorm's settings"],
    "weighted": ["class weights"],
    "summed": ["summed loss"],
    "clip": ["gradient clipping"],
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
    assert not diagnosis.findings, diagnosis
    assert diagnosis.headline == (
        "No difference in: pixels, labels, split, forward pass, loss, gradients, update, schedule. "
        "Not compared: batches, augmentation, training photos, the metrics, and what is left to chance."
    )


@pytest.mark.parametrize(
    "mistake, aspect",
    [("blur", "pixels"), ("merge", "labels"), ("gelu", "forward pass"), ("focal", "loss")]
    + [("nudge", "gradients"), ("amsgrad", "update")],
)
def test_an_unknown_cause_gets_its_aspect_and_no_guess(learn, shapes, mistake, aspect):
    diagnosis = diagnose(learn, **port(learn, shapes, mistake))
    (finding,) = diagnosis.findings
    assert ("gradients" in diagnosis.unchecked) == (aspect == "forward pass")
    assert (finding.aspect, finding.cause, finding.fix) == (aspect, "unknown", None)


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
        assert set(diagnosis.unchecked) == {"batches", "augmentation", "training photos", "validation's mode"}
        return diagnosis.causes

    assert causes(T.Resize((64, 64)), 0.9, 0.1) == []
    assert causes(T.Resize((64, 64), antialias=False), 0.5, 0) == ["interpolation", "label smoothing", "momentum"]


def small_learner(folder, augment=(), size=16, **options):
    """A Learner with a body and a head of a few weights each, which is quick to diagnose."""
    torch.manual_seed(0)
    batch_tfms = [*augment, fastai.Normalize.from_stats(*STATISTICS, cuda=False)]
    settings = {"item_tfms": fastai.Resize(size), "batch_tfms": batch_tfms, "bs": 8, "num_workers": 0, "device": "cpu"}
    dls = fastai.ImageDataLoaders.from_folder(folder, valid_pct=0.3, seed=0, **settings)
    return fastai.Learner(dls, small_model(3), splitter=lambda model: [*map(fastai.params, model)], **options)


def small_model(n_outputs):
    body = nn.Sequential(nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4), nn.ReLU(), nn.AdaptiveAvgPool2d(2), nn.Flatten())
    return nn.Sequential(body, nn.Linear(16, n_outputs))


def causes_with(learn, make_step=make_full_step, fit=lambda learn: learn.fit(1), **more):
    model = deepcopy(learn.model)
    optimizer = rawtorch.adamw(model)
    return diagnose(learn, model=model, optimizer=optimizer, step=make_step(model, optimizer), fit=fit, **more).causes


def mixing(kind, alpha=None, **options):
    return lambda *pieces: with_mixing(make_full_step(*pieces, **options), 3, kind, alpha)


def torchvision_mixup(model, optimizer):
    mix, step = v2.MixUp(alpha=0.4, num_classes=3), make_full_step(model, optimizer)
    return lambda images, labels: step(*mix(images, labels))


def by_hand(model, optimizer, every=1, limit=None, divide="loss"):
    """A step as tutorials write it, which counts batches."""
    n_batches = 0

    def step(images, labels):
        nonlocal n_batches
        n_batches += 1
        (F.cross_entropy(model(images), labels) / (every if divide == "loss" else 1)).backward()
        if n_batches % every == 0:
            for weight in model.parameters() if divide == "gradients" else ():
                weight.grad /= every
            if limit:
                nn.utils.clip_grad_norm_(model.parameters(), limit)
            optimizer.step()
            optimizer.zero_grad()

    return step


MIXUP, CUTMIX, CLIP, ACCUMULATE = fastai.MixUp, fastai.CutMix, fastai.GradientClip, fastai.GradientAccumulation
CALLBACKS = {
    "no mixup": (lambda: [MIXUP()], make_full_step, ["mixing"]),
    "no clipping": (lambda: [CLIP(0.1)], make_full_step, ["gradient clipping"]),
    "no clipping, high limit": (lambda: [CLIP(100)], make_full_step, ["gradient clipping"]),
    "no accumulation": (lambda: [ACCUMULATE(48)], make_full_step, ["gradient accumulation"]),
    "other alpha": (lambda: [MIXUP()], mixing("mixup", 0.2), ["mixing"]),
    "other mixing": (lambda: [CUTMIX()], mixing("mixup"), ["mixing"]),
    "extra mixing": (list, mixing("both"), ["mixing"]),
    "other limit": (lambda: [CLIP(0.1)], partial(by_hand, limit=1), ["gradient clipping"]),
    "extra accumulation": (list, partial(by_hand, every=2), ["gradient accumulation"]),
    "undivided": (lambda: [ACCUMULATE(48)], partial(by_hand, every=6, divide=None), ["gradient accumulation"]),
    "mixup": (lambda: [MIXUP()], mixing("mixup"), []),
    "torchvision's mixup": (lambda: [MIXUP()], torchvision_mixup, []),
    "cutmix": (lambda: [CUTMIX()], mixing("cutmix"), []),
    "clip_grad_norm_": (lambda: [CLIP(0.1)], partial(by_hand, limit=0.1), []),
    "accumulating": (lambda: [ACCUMULATE(48)], partial(by_hand, every=6), []),
    "dividing the gradients": (lambda: [ACCUMULATE(48)], partial(by_hand, every=6, divide="gradients"), []),
    "uneven accumulation": (lambda: [ACCUMULATE(20)], partial(make_full_step, accumulate=20), []),
    "16 bits": (lambda: [CLIP(0.1)], partial(make_full_step, max_norm=0.1, dtype=torch.float16), []),
    "all three": (lambda: [MIXUP(), CLIP(0.1), ACCUMULATE(16)], mixing("mixup", max_norm=0.1, accumulate=16), []),
}


@pytest.mark.parametrize("case", CALLBACKS)
def test_a_step_against_callbacks(shapes, case):
    callbacks, make_step, causes = CALLBACKS[case]
    assert causes_with(small_learner(shapes, cbs=callbacks()), make_step) == causes


def test_callbacks_inside_fit_are_compared_or_named(shapes):
    class Own(fastai.Callback):
        def after_loss(self):
            self.learn.loss_grad *= 2

    learn = small_learner(shapes)
    fit = lambda learn: learn.fit(1, cbs=[MIXUP(), fastai.SaveModelCallback(), Own()])  # noqa: E731
    assert causes_with(learn, fit=fit) == ["mixing"] and causes_with(learn, mixing("mixup"), fit) == []
    headline = diagnose(learn, model=learn.model, fit=fit).headline
    assert all(name in headline.partition("Not compared")[2] for name in ("MixUp", "SaveModelCallback", "Own"))


def test_a_fit_that_saves_leaves_the_trained_file(shapes, tmp_path):
    learn = small_learner(shapes, path=tmp_path)
    file = learn.save("stage1")
    file.write_bytes(b"trained")
    assert causes_with(learn, fit=lambda learn: (learn.fit(1), learn.save("stage1"))) == []
    assert file.read_bytes() == b"trained"


def test_a_step_keeps_its_place_between_two_updates(shapes):
    learn = small_learner(shapes, cbs=ACCUMULATE(40))
    optimizer, batch = rawtorch.adamw(learn.model), (torch.randn(8, 3, 16, 16), torch.arange(8) % 3)
    step = by_hand(learn.model, optimizer, every=5)
    for _ in range(3):
        step(*batch)
    assert diagnose(learn, optimizer=optimizer, step=step).causes == []
    step(*batch)
    assert not optimizer.state
    step(*batch)
    assert optimizer.state


def test_class_weights_show_though_the_validation_photos_are_of_one_class(shapes):
    weight = torch.tensor([1.0, 1.0, 3.0])
    learn = small_learner(shapes, loss_func=fastai.CrossEntropyLossFlat(weight=weight))
    valid = learn.dls.valid_ds
    valid.items = [file for file in valid.items if file.parent.name == "cross"]
    assert causes_with(learn) == ["class weights"]
    assert causes_with(learn, partial(make_full_step, loss_func=nn.CrossEntropyLoss(weight))) == []


def test_held_statistics_and_fastais_sgd(shapes):
    learn = small_learner(shapes, cbs=fastai.BnFreeze(), train_bn=False, opt_func=partial(fastai.SGD, mom=0.9), wd=0.1)
    learn.freeze()
    optimizer = sgd(learn.model, momentum=0.9, weight_decay=0.1)
    step = make_full_step(learn.model, optimizer)
    assert diagnose(learn, optimizer=optimizer, step=step).causes == ["frozen BatchNorm"]
    assert diagnose(learn, optimizer=optimizer, step=with_held_statistics(step, learn.model)).causes == []


def test_both_of_fine_tunes_stages_are_compared(shapes):
    learn = small_learner(shapes)
    model, n_batches = deepcopy(learn.model), len(learn.dls.train)

    def stage(frozen, body_rate, head_rate, n_epochs, **shape):
        (rawtorch.freeze if frozen else rawtorch.unfreeze)(model)
        optimizer = rawtorch.adamw(model, [body_rate, body_rate, head_rate])
        scheduler = rawtorch.one_cycle(optimizer, n_epochs * n_batches, **shape)
        return optimizer, scheduler, rawtorch.make_step(model, optimizer, scheduler)

    pieces = dict(zip(("optimizer", "scheduler", "step"), stage(False, 1e-5, 1e-3, 2, warmup=0.3, div=5), strict=True))

    def findings(*earlier):
        return diagnose(learn, model=model, **pieces, earlier_stages=earlier, fit=lambda x: x.fine_tune(2)).findings

    assert [finding.cause for finding in findings()] == ["no frozen stage"]
    assert findings(partial(stage, True, 2e-4, 2e-3, 1, warmup=0.99)) == []
    (finding,) = findings(partial(stage, False, 2e-4, 2e-3, 1, warmup=0.99))
    assert finding.cause == "frozen layers" and finding.evidence.startswith("In stage 1 of 2")
    assert all(weight.requires_grad for weight in model.parameters())


def test_earlier_photos_are_left_out_only_if_fit_changes_the_loaders(shapes):
    learn, larger = small_learner(shapes, fastai.aug_transforms()), small_learner(shapes, size=24).dls

    def resizing(learn):
        learn.fit(1)
        learn.dls = larger
        learn.fit(1)

    assert "earlier photos" not in diagnose(learn, model=learn.model, fit=lambda x: x.fine_tune(1)).unchecked
    assert "earlier photos" in diagnose(learn, model=learn.model, fit=resizing).unchecked


def photos_of(dataset, *transforms):
    labels = [file.parent.name for file in dataset.items]
    return ImageDataset(dataset.items, labels, list(dataset.vocab), T.Compose([*transforms, T.ToTensor()]))


def batches_of(learn, augment, random=True, **options):
    dataset = photos_of(learn.dls.train_ds, CropResize(32, random))
    loader = DataLoader(dataset, **{"batch_size": 8, "shuffle": True, "drop_last": True} | options)
    return AugmentedBatches(loader, augment, random)


NO_MOVES = {"max_rotate": 0, "max_zoom": 1, "max_warp": 0}
TRAINING = {
    "right": (AugTransforms(), {}, []),
    "none": (AugTransforms(), {"random": False}, ["no augmentation"]),
    "crop alone": (AugTransforms(do_flip=False, max_lighting=0, **NO_MOVES), {}, ["other augmentation"]),
    "no flip": (AugTransforms(do_flip=False), {}, ["other augmentation"]),
    "no lighting": (AugTransforms(max_lighting=0), {}, ["other augmentation"]),
    "upside down": (AugTransforms(flip_vert=True), {}, ["other augmentation"]),
    "in order": (AugTransforms(), {"shuffle": False}, ["shuffling"]),
    "larger batches": (AugTransforms(), {"batch_size": 12}, ["batch size"]),
    "last batch": (AugTransforms(), {"drop_last": False}, ["last batch"]),
}


@pytest.mark.parametrize("case", TRAINING)
def test_the_training_loader(shapes, case):
    learn, (augment, options, causes) = small_learner(shapes, fastai.aug_transforms(), 32), TRAINING[case]
    diagnosis = diagnose(learn, train_loader=batches_of(learn, augment, **options))
    assert diagnosis.causes == causes, diagnosis


def test_a_whole_port_leaves_nothing_out(shapes):
    learn = small_learner(shapes)
    train_set, valid_set = (photos_of(dataset) for dataset in (learn.dls.train_ds, learn.dls.valid_ds))
    train_set.transform, valid_set.transform = rawtorch.train_transforms(16), rawtorch.valid_transforms(16)
    train_loader, valid_loader = rawtorch.make_loaders(train_set, valid_set, 8)
    optimizer = rawtorch.adamw(learn.model)
    pieces = {"optimizer": optimizer, "step": rawtorch.make_step(learn.model, optimizer), "validate": rawtorch.validate}
    diagnosis = diagnose(learn, loader=valid_loader, train_loader=train_loader, **pieces, fit=lambda x: x.fit(1))
    assert not diagnosis.findings and not diagnosis.unchecked, diagnosis
    assert train_loader.sampler.epoch == 0
    train_set.transform = rawtorch.valid_transforms(16)
    leaking = diagnose(learn, loader=DataLoader(train_set), train_loader=train_loader)
    assert leaking.causes == ["validation on training photos", "no augmentation"]


def test_the_advice_for_presizing_ends_it(shapes):
    learn = small_learner(shapes, fastai.aug_transforms(size=16), 32)
    normalize = T.Normalize(*STATISTICS)

    def loader(size, *last):
        dataset = photos_of(learn.dls.valid_ds, CropResize(size))
        dataset.transform.transforms += last
        return DataLoader(dataset, 4)

    for size in (16, 24, 32):
        (finding,) = diagnose(learn, loader=loader(size, normalize), model=learn.model).findings
        assert finding.cause == "presizing"
    fixed = eval(finding.fix, globals(), {"loader": loader(32)})
    assert diagnose(learn, loader=fixed, model=learn.model).causes == []


@pytest.mark.parametrize("augment", [[], fastai.aug_transforms(size=32)], ids=["plain", "presized"])
def test_a_converted_model_is_a_right_port(shapes, augment):
    learn = fastai.vision_learner(small_learner(shapes, augment, 48).dls, "test_resnet", pretrained=False)
    learn.freeze()
    classifier = from_learner(learn, "cpu")
    dataset = photos_of(learn.dls.valid_ds)
    dataset.transform = classifier.preprocessing.transforms()
    assert diagnose(learn, model=classifier.model).causes == []
    diagnosis = diagnose(learn, loader=DataLoader(dataset), model=classifier.model)
    assert not diagnosis.findings and "forward pass" not in diagnosis.unchecked, diagnosis


def test_a_port_that_forgot_the_pretrained_weights(learn, shapes, monkeypatch):
    monkeypatch.setattr(learn, "pretrained", True)
    assert diagnose(learn, **port(learn, shapes)).causes == ["starting weights"]
    assert diagnose(learn, model=deepcopy(learn.model)).causes == []


def learner_for(block, label, n_outputs, folder):
    blocks = fastai.ImageBlock, block
    options = {"get_items": fastai.get_image_files, "get_y": label, "splitter": fastai.RandomSplitter(0.3, 0)}
    dls = fastai.DataBlock(blocks, item_tfms=fastai.Resize(16), **options).dataloaders(folder, bs=8, device="cpu")
    return fastai.Learner(dls, small_model(n_outputs))


def loader_with(learn, targets):
    transform = T.Compose([CropResize(16), T.ToTensor()])
    return DataLoader(ImageDataset(learn.dls.valid_ds.items, targets, None, transform))


def test_several_labels(shapes):
    learn = learner_for(fastai.MultiCategoryBlock, lambda file: [file.parent.name, file.stem[0]][:2], 12, shapes)
    rows = torch.stack([row.as_subclass(torch.Tensor) for _, row in learn.dls.valid_ds])
    right = partial(make_full_step, loss_func=nn.BCEWithLogitsLoss())
    assert causes_with(learn, right, loader=loader_with(learn, rows)) == []
    twice = partial(make_full_step, loss_func=lambda x, y: F.binary_cross_entropy_with_logits(x.sigmoid(), y))
    assert causes_with(learn, twice, loader=loader_with(learn, rows.flip(1))) == [
        "class order",
        "sigmoid before the loss",
    ]
    assert causes_with(learn.add_cb(MIXUP()), mixing("mixup", loss_func=nn.BCEWithLogitsLoss())) == []


@pytest.mark.filterwarnings("ignore:Using a target size")
def test_numbers(shapes):
    learn = learner_for(fastai.RegressionBlock, lambda file: float(file.stem), 1, shapes)
    numbers = torch.tensor([float(file.stem) for file in learn.dls.valid_ds.items])
    plain = partial(make_full_step, loss_func=nn.MSELoss())
    squeezing = partial(make_full_step, loss_func=lambda x, y: F.mse_loss(x.squeeze(1), y))
    assert causes_with(learn, plain) == causes_with(learn, squeezing) == []
    assert causes_with(learn, plain, loader=loader_with(learn, numbers[:, None])) == []
    assert causes_with(learn, plain, loader=loader_with(learn, numbers)) == ["targets' shape"]
    assert causes_with(learn, partial(make_full_step, loss_func=nn.L1Loss())) == ["other loss"]
    assert causes_with(learn, squeezing, loader=loader_with(learn, numbers + 1)) == ["unknown"]


@pytest.mark.parametrize("kind", [None, "mixup", "cutmix", "several labels"])
def test_a_loop_on_a_learners_replayed_batches_agrees_with_it(shapes, kind):
    learn, loss_func = small_learner(shapes, fastai.aug_transforms()), nn.CrossEntropyLoss()
    if kind == "several labels":
        learn = learner_for(fastai.MultiCategoryBlock, lambda file: [file.parent.name], 3, shapes)
        loss_func = nn.BCEWithLogitsLoss()
    learn.model[1].register_forward_pre_hook(lambda layer, inputs: F.dropout(inputs[0], 0.5, layer.training))
    untrained = deepcopy(learn.model)
    with record(learn) as theirs, learn.no_bar(), learn.no_logging():
        learn.fit_one_cycle(2, 1e-3, cbs={"mixup": [MIXUP()], "cutmix": [CUTMIX()]}.get(kind))

    def compared(train_batches, valid_batches):
        model = deepcopy(untrained)
        optimizer = rawtorch.adamw(model, 1e-3)
        step = rawtorch.make_step(model, optimizer, rawtorch.one_cycle(optimizer, 2 * len(train_batches)), loss_func)
        step = with_mixing(step, 3, kind) if kind in ("mixup", "cutmix") else step
        with record(model, loss_func) as ours:
            rawtorch.fit(model, train_batches, valid_batches, step, 2, loss_func, lambda *_: 0)
        return compare(theirs, ours, tolerance=1e-5)

    assert compared(*theirs.replay()).same
    train_batches, valid_batches = theirs.replay()
    in_one_batch = [tuple(map(torch.cat, zip(*valid_batches, strict=True)))]
    assert compared(train_batches, in_one_batch).same
    assert "replay()" in repr(compared(list(theirs.replay()[0])[::-1], in_one_batch))


def test_pieces_that_save_a_checkpoint_leave_the_real_one_alone(shapes, tmp_path):
    learn, best = small_learner(shapes), tmp_path / "best"
    best.write_bytes(b"trained")
    optimizer = rawtorch.adamw(learn.model)

    def step(images, targets):
        torch.save(learn.model.state_dict(), best)
        save_file({"a": torch.ones(1)}, best)
        return rawtorch.make_step(learn.model, optimizer)(images, targets)

    def validate(model, loader):
        best.write_text("a new best")
        rawtorch.validate(model, loader)

    assert diagnose(learn, optimizer=optimizer, step=step, validate=validate).causes == []
    assert best.read_bytes() == b"trained"


def test_a_scheduler_that_only_the_step_knows_stays_where_it_is(shapes):
    learn = small_learner(shapes)
    optimizer = rawtorch.adamw(learn.model)
    parts = [lr_scheduler.LinearLR(optimizer, total_iters=2), lr_scheduler.CosineAnnealingWarmRestarts(optimizer, 4)]
    scheduler = lr_scheduler.SequentialLR(optimizer, parts, [2])
    before = deepcopy((scheduler.state_dict(), optimizer.state_dict()))
    step = rawtorch.make_step(learn.model, optimizer, scheduler)
    diagnosis = diagnose(learn, optimizer=optimizer, step=step, fit=lambda learn: learn.fit_one_cycle(2))
    assert not diagnosis.findings and diagnosis.unchecked["schedule"] == "give `scheduler`"
    diagnose(learn, scheduler=scheduler, step=step, fit=lambda learn: learn.fit_one_cycle(2))
    assert (scheduler.state_dict(), optimizer.state_dict()) == before


@pytest.mark.parametrize(
    "hook, cause", [(torch.Tensor.detach, "frozen layers"), (lambda x: 3 * x - 2 * x.detach(), "unknown")]
)
def test_a_model_that_differs_only_on_the_way_back(shapes, hook, cause):
    learn = small_learner(shapes)
    model = deepcopy(learn.model)
    model[1].register_forward_pre_hook(lambda layer, inputs: hook(inputs[0]))
    assert [(finding.aspect, finding.cause) for finding in diagnose(learn, model=model).findings] == [
        ("gradients", cause)
    ]


@pytest.mark.parametrize(
    "theirs, ours, causes",
    [
        (fastai.Adam, sgd, ["other optimizer"]),
        (fastai.RAdam, rawtorch.adamw, ["unknown"]),
        (fastai.Adam, lambda model: torch.optim.Adafactor(model.parameters(), 1e-3), ["unknown"]),
        (fastai.RMSProp, lambda model: torch.optim.RMSprop(model.parameters(), 1e-3), []),
        (opt_func, rawtorch.adamw, []),
        (opt_func, partial(rawtorch.adamw, eps=1e-8), ["Adam's eps"]),
    ],
)
def test_optimizers_of_other_kinds(shapes, theirs, ours, causes):
    learn = small_learner(shapes, opt_func=theirs)
    diagnosis = diagnose(learn, optimizer=ours(learn.model), fit=lambda learn: learn.fit(1))
    assert diagnosis.causes == causes and "update" not in diagnosis.unchecked, diagnosis


def test_what_one_stage_hands_to_the_next(shapes):
    learn = small_learner(shapes)
    optimizer = rawtorch.adamw(learn.model)

    def causes(*earlier):
        return diagnose(learn, optimizer=optimizer, earlier_stages=earlier, fit=lambda x: (x.fit(1), x.fit(1))).causes

    assert causes(lambda: optimizer) == []
    assert causes(lambda: rawtorch.adamw(learn.model)) == ["optimizer's averages"]
    assert causes() == causes(lambda: optimizer, lambda: optimizer) == ["number of stages"]


def test_a_learner_that_cannot_be_ported_is_still_diagnosed(shapes):
    class Clipping(fastai.Learner):
        def _step(self):
            nn.utils.clip_grad_norm_(self.model.parameters(), 0.1)
            super()._step()

    def squared(logits, labels):
        return fastai.L([F.cross_entropy(logits, labels, reduction="none")])[0].square().mean()

    learn = Clipping(small_learner(shapes).dls, small_model(3), squared)
    assert causes_with(learn) == ["unknown"]
    optimizer = rawtorch.adamw(learn.model)
    diagnosis = diagnose(learn, optimizer=optimizer, step=make_full_step(learn.model, optimizer, loss_func=squared))
    assert not diagnosis.findings and "_step of Clipping" in diagnosis.headline


def test_what_is_no_learner_or_no_network_for_its_batches_is_refused(learn):
    with pytest.raises(rawtorch.InputError, match="A str is no Learner"):
        diagnose("export.pkl", model=learn.model)
    with pytest.raises(rawtorch.InputError, match="no nn.Module"):
        diagnose(learn, model=learn.model.state_dict())
    with pytest.raises(rawtorch.InputError, match="fails on the Learner's batch"):
        diagnose(learn, model=nn.Conv2d(1, 4, 3))
    model = small_model(3)
    model.register_forward_hook(lambda model, inputs, logits: {"logits": logits})
    with pytest.raises(rawtorch.InputError, match="returns a dict"):
        diagnose(learn, model=model)
