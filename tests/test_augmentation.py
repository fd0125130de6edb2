"""Augmentation against fastai's: the same pixels from the same draws, and draws from the same distributions."""

import random

import numpy as np
import pytest
import torch
from fastai.vision import all as fastai
from PIL import Image
from scipy.stats import ks_2samp
from torch import nn

from rawtorch import ImageDataset, InputError, label_from_name, make_loaders, set_seed
from rawtorch.data.augmentation import (
    AugmentedBatches,
    AugTransforms,
    PadResize,
    RandomResizedCrop,
    SquishResize,
    affine_matrices,
    random_box,
    tta,
    tta_loader,
)
from rawtorch.data.dataset import CropResize, ToTensor
from rawtorch.interop import compare, record
from rawtorch.interop.draws import hand_over, read_aug_transforms, share_draws
from rawtorch.training.loop import fit, make_step

STILL = {"do_flip": False, "max_rotate": 0, "max_zoom": 1, "max_warp": 0}
SETTINGS = [
    {},
    {"mult": 2},
    {"size": 24},
    {"size": (20, 28), "flip_vert": True},
    {"size": 9},  # less than half, so it is averaged first
    {"size": 24, "min_scale": 0.5},
    {"size": 9, "min_scale": 0.75},
    {"min_scale": 0.5},
    {"pad_mode": "border", "min_zoom": 0.5},
    {"pad_mode": "zeros", "max_rotate": 90, "p_affine": 1},
    {"max_warp": 0, "max_lighting": 0},
    STILL,
    STILL | {"size": 24, "min_scale": 0.5},
]


@pytest.mark.parametrize("shape", [(40, 40), (37, 52)])
@pytest.mark.parametrize("settings", SETTINGS, ids=str)
def test_the_same_draws_give_fastais_pixels(settings, shape):
    set_seed(0)
    images, ours, theirs = torch.rand(32, 3, *shape), AugTransforms(**settings), fastai.aug_transforms(**settings)
    draws, read = ours.draw(images.shape), read_aug_transforms(theirs)
    hand_over(draws, theirs)
    for split_idx, drawn in ((0, draws), (1, None)):
        expected = fastai.Pipeline(theirs, split_idx=split_idx)(fastai.TensorImage(images.clone()))
        assert torch.equal(ours.apply(images, drawn), expected) and torch.equal(read.apply(images, drawn), expected)
    assert not torch.equal(ours.apply(images, ours.draw(images.shape)), ours.apply(images, draws))


def alike(first, second):
    """Whether two samples pass for one distribution. fastai's masks leave rounding on the neutral values."""
    return ks_2samp(*(np.round(np.asarray(sample, dtype=float), 5) for sample in (first, second))).pvalue > 1e-4


def fastai_and_our_draws(settings, our_settings):
    set_seed(0)
    images = fastai.TensorImage(torch.zeros(8000, 1, 3, 4))
    moving, lighting = fastai.aug_transforms(**settings)
    moving.before_call(images, 0)
    lighting.before_call(images, 0)
    corner = moving.coord_fs[0].targ_pts[:, 3]
    theirs = [*moving.mat.flatten(1).T, *(1 - corner).T, (1 - corner).sum(1), *(f.change for f in lighting.fs)]
    draws = AugTransforms(**our_settings).draw(images.shape)
    matrices = affine_matrices(draws.flip, draws.degrees, draws.zoom, draws.focus, 3, 4)
    ours = [*matrices.flatten(1).T, *draws.warp.T, draws.warp.sum(1), draws.brightness, draws.contrast]
    return zip(theirs, ours, strict=True)


@pytest.mark.parametrize("settings", [{}, {"mult": 2, "flip_vert": True, "min_zoom": 0.8, "p_lighting": 0.4}], ids=str)
def test_the_draws_are_distributed_as_fastais(settings):
    assert all(alike(*pair) for pair in fastai_and_our_draws(settings, settings))


@pytest.mark.parametrize("wrong", [{"p_affine": 0.65}, {"mult": 1.3}, {"max_zoom": 1.12}, {"flip_vert": True}], ids=str)
def test_slightly_wrong_draws_are_noticed(wrong):
    assert not all(alike(*pair) for pair in fastai_and_our_draws({}, wrong))


@pytest.mark.parametrize("min_scale", [0.08, 0.6])
def test_the_crops_are_distributed_as_fastais(min_scale):
    set_seed(0)
    image, item_crop = Image.new("RGB", (300, 180)), fastai.RandomResizedCrop(32, min_scale=min_scale)
    batch_crop = fastai.aug_transforms(size=32, min_scale=min_scale)[-1]
    items, batches = [], []
    for _ in range(1500):
        item_crop.before_call(image, 0)
        items.append((*item_crop.tl, *item_crop.cp_size))
        batch_crop.before_call(torch.empty(1, 3, 180, 200), 0)
        batches.append((*batch_crop.tl[::-1], *batch_crop.cp_size[::-1]))
    our_items = [random_box(300, 180, (min_scale, 1), (3 / 4, 4 / 3)) for _ in items]
    our_batches = [AugTransforms(min_scale=min_scale).draw((1, 3, 180, 200)).box for _ in batches]
    for theirs, boxes in ((items, our_items), (batches, our_batches)):
        ours = [(left, top, right - left, bottom - top) for left, top, right, bottom in boxes]
        assert all(alike(*pair) for pair in zip(np.array(theirs).T, np.array(ours).T, strict=True))


@pytest.fixture(scope="module")
def oblongs(tmp_path_factory):
    folder, shapes = tmp_path_factory.mktemp("oblongs"), random.Random(0)
    for number in range(20):
        pixels = np.random.default_rng(number).integers(0, 256, (shapes.randint(30, 90), shapes.randint(30, 90), 3))
        Image.fromarray(pixels.astype("uint8")).save(folder / f"{'ab'[number % 2]}_{number}.jpg")
    return sorted(folder.iterdir())


def fastai_loaders(paths, item_tfms, batch_tfms):
    batch_tfms = [*batch_tfms, fastai.Normalize.from_stats(*fastai.imagenet_stats, cuda=False)]
    options = {"item_tfms": item_tfms, "batch_tfms": batch_tfms, "bs": 4, "val_bs": 8, "device": "cpu", "seed": 1}
    return fastai.ImageDataLoaders.from_path_func(".", paths, label_from_name, valid_pct=0.5, num_workers=0, **options)


def dataset(paths, resize):
    return ImageDataset(paths, [label_from_name(path) for path in paths], ["a", "b"], nn.Sequential(resize, ToTensor()))


def our_batches(dls, resize, augment, seed):
    sets = dataset(dls.train.items, resize(True)), dataset(dls.valid.items, resize(False))
    train, valid = make_loaders(*sets, batch_size=4, seed=seed)
    return AugmentedBatches(train, augment, random=True, seed=seed), AugmentedBatches(valid, augment)


RESIZES = {
    "crop": (fastai.Resize(28), lambda random: CropResize(28, random)),
    "squish": (fastai.Resize((24, 28), "squish"), lambda random: SquishResize((28, 24))),
    "pad": (fastai.Resize((24, 28), "pad"), lambda random: PadResize((28, 24), random)),
    "black": (fastai.Resize(28, "pad", "zeros"), lambda random: PadResize(28, random, padding="constant")),
    "edge": (fastai.Resize(28, "pad", "border"), lambda random: PadResize(28, random, padding="edge")),
    "piece": (fastai.RandomResizedCrop((24, 28), 0.3), lambda random: RandomResizedCrop((28, 24), random, 0.3)),
}


@pytest.mark.parametrize("name", RESIZES)
def test_shared_draws_give_the_same_batches_in_every_epoch(oblongs, name):
    theirs, ours = RESIZES[name]
    dls = share_draws(fastai_loaders(oblongs, theirs, []), seed=3)
    train, valid = our_batches(dls, ours, read_aug_transforms(dls.train.after_batch.fs), seed=3)
    for their_batches, batches in [(dls.train, train), (dls.valid, valid)] * 2:
        for (their_images, their_targets), (images, targets) in zip(their_batches, batches, strict=True):
            assert torch.equal(images, their_images) and targets.tolist() == their_targets.tolist()


def small_model():
    set_seed(0)
    return nn.Sequential(nn.Conv2d(3, 4, 5, stride=4), nn.ReLU(), nn.Flatten(), nn.Dropout(), nn.Linear(64, 2))


def test_a_whole_run_and_its_tta_are_fastais(oblongs):
    settings = {"size": 20, "min_scale": 0.75}
    original = fastai_loaders(oblongs, fastai.Resize(28), fastai.aug_transforms(**settings))
    learn = fastai.Learner(original, small_model(), opt_func=fastai.SGD, lr=0.01)
    learn.dls = share_draws(learn.dls)
    with learn.no_bar(), learn.no_logging():
        with record(learn) as theirs:
            learn.fit(2)
        their_mean, their_max = learn.tta()[0], learn.tta(n=2, use_max=True)[0]

    def run(augment):
        model, loss_func = small_model(), nn.CrossEntropyLoss()
        train, valid = our_batches(original, RESIZES["crop"][1], augment, seed=0)
        step = make_step(model, torch.optim.SGD(model.parameters(), 0.01), loss_func=loss_func)
        with record(model, loss_func) as recording:
            fit(model, train, valid, step, 2, loss_func)
        return model, valid, compare(theirs, recording, kinds=["batches", "labels", "logits", "losses", "weights"])

    augment = AugTransforms(**settings)
    model, valid, comparison = run(augment)
    assert comparison.same and comparison.n_steps == 4, comparison
    assert run(AugTransforms(**settings, max_warp=0))[2].first_step == 1
    assert read_aug_transforms(original.train.after_batch.fs).p_affine == 0.75  # the user's loaders are as they were

    def views():
        loader = tta_loader(dataset(original.valid.items, CropResize(28, random=True)), batch_size=8)
        return AugmentedBatches(loader, augment, random=True)

    assert torch.equal(tta(model, views(), valid), their_mean)
    assert torch.equal(tta(model, views(), valid, n=2, use_max=True), their_max)
    assert not torch.equal(tta(model, views(), valid, beta=0.2), their_mean)


def test_an_epoch_does_not_depend_on_those_before_it(oblongs):
    def batches():
        loader, _ = make_loaders(dataset(oblongs, CropResize(28, random=True)), oblongs, batch_size=4)
        return AugmentedBatches(loader, AugTransforms(), random=True)

    straight, resumed = batches(), batches()
    first, second = (torch.cat([images for images, _ in straight]) for _ in range(2))
    resumed.sampler.set_epoch(1)
    assert torch.equal(torch.cat([images for images, _ in resumed]), second) and not torch.equal(first, second)


@pytest.mark.parametrize(
    ("transforms", "named"),
    [
        (lambda: fastai.aug_transforms(xtra_tfms=[fastai.Saturation()]), "Saturation"),
        (lambda: [*fastai.aug_transforms(), fastai.RandomErasing()], "RandomErasing"),
        (lambda: fastai.aug_transforms(batch=True), "batch=True"),
        (lambda: fastai.aug_transforms(mode="nearest"), "nearest"),
        (lambda: [fastai.Flip(), fastai.Rotate()], "combined"),
        (lambda: [fastai.Brightness()], "max_lighting"),
        (lambda: [fastai.Flip(p=1)], "p=1"),
    ],
)
def test_what_has_no_twin_is_refused_by_name(transforms, named):
    with pytest.raises(InputError, match=named):
        read_aug_transforms(transforms())


@pytest.mark.parametrize("settings", [{"pad_mode": "reflect"}, {"mult": 5}, {"min_zoom": 1.2}], ids=str)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        AugTransforms(**settings)
