"""After github.com/huangyingw/fastai_fastai, dev_nbs/course/lesson6-pets-more.py."""

from fastai.vision.all import *

root = Path("data/pets")
strong = partial(
    aug_transforms, max_rotate=20, max_zoom=1.3, max_lighting=0.4, max_warp=0.4, p_affine=1.0, p_lighting=1.0
)


def loaders(side):
    block = DataBlock(
        blocks=(ImageBlock, CategoryBlock),
        get_items=get_image_files,
        splitter=RandomSplitter(0.2, seed=2),
        get_y=RegexLabeller(r"(\w+)_\d+\.jpg$"),
        item_tfms=RandomResizedCrop(48, min_scale=0.75),
        batch_tfms=[*strong(size=side, pad_mode="reflection"), Normalize.from_stats(*imagenet_stats)],
    )
    return block.dataloaders(root / "images", path=root, bs=6)


learn = cnn_learner(loaders(32), resnet18, metrics=error_rate, bn_final=True)


def train(learn):
    learn.fit_one_cycle(1, slice(1e-2), pct_start=0.8)
    learn.unfreeze()
    learn.fit_one_cycle(1, lr_max=slice(1e-6, 1e-3), pct_start=0.8)
    learn.dls = loaders(40)
    learn.fit_one_cycle(1, lr_max=slice(1e-6, 1e-4))
    learn.save("larger")

    learn.load("larger")
    show_at(learn.dls.valid_ds, 0)
    print(learn.summary())
    net, label = learn.model.eval(), int(learn.dls.valid_ds[0][1])
    for batch in (learn.dls.one_batch(), learn.dls.test_dl(["data/table/test/t0.jpg"]).one_batch()):
        with hook_output(net[0]) as forward, hook_output(net[0], grad=True) as backward:
            net(batch[0])[0, label].backward()
        heat = (forward.stored[0] * backward.stored[0][0].mean((1, 2), keepdim=True)).mean(0)
        axes = TensorImage(learn.dls.train.decode(batch)[0][0]).show()
        axes.imshow(heat, alpha=0.6, extent=(0, 40, 40, 0))
