"""After kaggle.com/code/jhoward/multi-target-road-to-the-top-part-4, as copied in github.com/EmbraceLife/fastdebug."""

from fastai.vision.all import *

set_seed(42)
table = pd.read_csv("data/table/train.csv", index_col="id")


def colour_of(photo):
    return table.loc[f"p{photo.stem}", "colour"]


dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock, CategoryBlock),
    n_inp=1,
    get_items=get_image_files,
    get_y=[parent_label, colour_of],
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=Resize(40, method="squish"),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
).dataloaders("data/shapes", bs=6)
dls.show_batch(max_n=2)


def shape_loss(out, shape, colour):
    return F.cross_entropy(out[:, :3], shape)


def colour_loss(out, shape, colour):
    return F.cross_entropy(out[:, 3:], colour)


def both_losses(out, shape, colour):
    return shape_loss(out, shape, colour) + colour_loss(out, shape, colour)


def shape_error(out, shape, colour):
    return error_rate(out[:, :3], shape)


def colour_error(out, shape, colour):
    return error_rate(out[:, 3:], colour)


watched = (shape_error, colour_error, shape_loss, colour_loss)
learn = vision_learner(
    dls, "test_convnext", pretrained=False, loss_func=both_losses, metrics=watched, n_out=5
).to_fp16()


def train(learn):
    learn.fine_tune(1, 0.01)
