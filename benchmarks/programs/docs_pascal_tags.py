"""After github.com/huangyingw/fastai_fastai, nbs/23_tutorial.vision.py, its multi-label part."""

from fastai.vision.all import *

root = Path("data/table")
table = pd.read_csv(root / "train.csv")[["file", "tags", "is_valid"]]
dls = ImageDataLoaders.from_df(
    table,
    root,
    folder="train",
    valid_col="is_valid",
    label_delim=" ",
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32),
    bs=6,
)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=partial(accuracy_multi, thresh=0.5))


def train(learn):
    learn.lr_find(num_it=20)
    learn.fine_tune(1, 3e-2)
    learn.show_results()
    learn.predict(root / "train/p5.jpg")
    Interpretation.from_learner(learn).plot_top_losses(4)
