"""After github.com/tomwhipple/camera-watcher, static_fastai_training.ipynb."""

from datetime import datetime

from fastai.vision.all import *

rows = pd.read_csv("data/table/train.csv")
table = pd.DataFrame({"photo": "data/table/train/" + rows["file"], "label": rows["label"]})
dls = ImageDataLoaders.from_df(
    table,
    cols="photo",
    label_col="label",
    item_tfms=Resize(40, method="squish"),
    batch_tfms=[*aug_transforms(size=32), Normalize.from_stats(*imagenet_stats)],
    bs=6,
)
dls.show_batch()
learn = vision_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    learn.fine_tune(1)
    learn.export(f"driveway-{datetime.now().isoformat()}.pkl")
