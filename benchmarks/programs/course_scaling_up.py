"""After github.com/fastai/course22, clean/10-scaling-up-road-to-the-top-part-3.ipynb."""

from fastai.vision.all import *

set_seed(42)
unlabelled = get_image_files("data/table/test").sorted()
dls = ImageDataLoaders.from_folder(
    "data/shapes",
    valid_pct=0.2,
    bs=4,
    item_tfms=Resize((48, 40)),
    batch_tfms=aug_transforms(size=(40, 32), min_scale=0.75),
)
learn = vision_learner(
    dls, "test_convnext", pretrained=False, metrics=error_rate, cbs=GradientAccumulation(8)
).to_fp16()


def train(learn):
    learn.fine_tune(1, 0.01)
    return learn.tta(dl=dls.test_dl(unlabelled))
