"""After a Kaggle notebook for SIIM-ISIC Melanoma that thins its benign photos and predicts one photo at a time."""

from fastai.vision.all import *
from sklearn.model_selection import StratifiedKFold

table = pd.read_csv("data/table/train.csv")[["id", "colour", "cross"]]
table = pd.concat([table[table.cross == 0].sample(frac=0.75), table[table.cross == 1]]).reset_index(drop=True)
_, fold = next(StratifiedKFold(n_splits=5, shuffle=True, random_state=12).split(table.values, table.cross.values))
table["held_out"] = table.index.isin(fold).astype(int)
dls = ImageDataLoaders.from_df(
    table,
    path=Path("data/table/train"),
    seed=42,
    fn_col=0,
    suff=".jpg",
    label_col=2,
    valid_col="held_out",
    item_tfms=Resize(32),
    batch_tfms=aug_transforms(flip_vert=True, max_warp=0.0),
    bs=6,
    val_bs=None,
    shuffle_train=True,
)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    tests = pd.read_csv("data/table/test.csv")
    for n, name in tests.file.items():
        label, _, chances = learn.predict(Path("data/table/test") / name)
        tests.loc[n, "target"] = float(chances[int(label)])
    tests.to_csv("submission.csv", index=False)
