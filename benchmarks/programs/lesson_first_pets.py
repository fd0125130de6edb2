"""After github.com/huangyingw/fastai_fastai, dev_nbs/course/lesson1-pets.py."""

from fastai.vision.all import *

set_seed(2)
root = Path("data/pets")
dls = ImageDataLoaders.from_name_re(
    root,
    get_image_files(root / "images"),
    pat=r"^(\w+)_\d+",
    item_tfms=Resize(40),
    bs=6,
    batch_tfms=[*aug_transforms(size=32, min_scale=0.75), Normalize.from_stats(*imagenet_stats)],
)
dls.show_batch(max_n=4, figsize=(4, 4))
learn = cnn_learner(dls, resnet18, metrics=error_rate).to_fp16()


def train(learn):
    learn.fit_one_cycle(1)
    learn.save("head")
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.top_losses()
    mistakes.plot_top_losses(2, figsize=(4, 4))
    mistakes.plot_confusion_matrix(figsize=(4, 4), dpi=60)
    mistakes.most_confused(min_val=2)
    learn.unfreeze()
    learn.fit_one_cycle(1)
    learn.load("head")
    learn.lr_find(num_it=20)
    learn.unfreeze()
    learn.fit_one_cycle(1, lr_max=slice(1e-6, 1e-4))
