"""After a Kaggle notebook for Plant Pathology 2020 that turns its label columns into one number."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
table = table.assign(number=table.disc + 2 * table.square)[["id", "number"]]
dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=lambda row: Path("data/table/train") / f"{row.iloc[0]}.jpg",
    get_y=lambda row: row.iloc[1],
    splitter=RandomSplitter(),
    item_tfms=Resize(32),
).dataloaders(table, bs=6)
dls.show_batch()
print([part.shape for part in dls.one_batch()])
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2)
    files = L(file for file in get_image_files("data/table") if file.name.startswith("t"))
    learn.predict(files[0])
    unlabelled = learn.dls.test_dl(files)
    unlabelled.show_batch()
    return learn.get_preds(dl=unlabelled)
