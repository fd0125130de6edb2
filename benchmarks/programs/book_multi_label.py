"""After github.com/fastai/fastbook, clean/06_multicat.ipynb."""

from fastai.vision.all import *

root = Path("data/table")
table = pd.read_csv(root / "train.csv")


def photo_of(row):
    return root / "train" / row["file"]


def tags_of(row):
    return row["tags"].split(" ")


def by_column(rows):
    return rows.index[~rows.is_valid].tolist(), rows.index[rows.is_valid].tolist()


block = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock),
    splitter=by_column,
    get_x=photo_of,
    get_y=tags_of,
    item_tfms=RandomResizedCrop(32, min_scale=0.35),
)
dls = block.dataloaders(table, bs=6)
dls.show_batch(nrows=1, ncols=3)
learn = cnn_learner(dls, resnet18, metrics=partial(accuracy_multi, thresh=0.2))


def train(learn):
    learn.fine_tune(1, base_lr=3e-3, freeze_epochs=2)
    for threshold in (0.1, 0.99):
        learn.metrics = partial(accuracy_multi, thresh=threshold)
        learn.validate()
    probabilities, targets = learn.get_preds()
    thresholds = torch.linspace(0.1, 0.9, 9)
    plt.plot(thresholds, [accuracy_multi(probabilities, targets, thresh=t, sigmoid=False) for t in thresholds])
