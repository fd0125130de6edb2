"""After a Kaggle notebook for SIIM-ISIC Melanoma that averages three folds on photos resized beforehand."""

from fastai.vision.all import *
from sklearn.model_selection import StratifiedKFold

files = sorted(Path("data/digits").resolve().glob("*/*/*.png"))
table = pd.DataFrame({"file": map(str, files), "target": [int(file.parent.name) for file in files]})
_, fold = next(StratifiedKFold(n_splits=3, shuffle=True, random_state=42).split(table.file, table.target))
table["held_out"] = table.index.isin(fold)
changes = aug_transforms(
    do_flip=True,
    flip_vert=True,
    max_rotate=45.0,
    max_zoom=1.1,
    size=32,
    max_lighting=0.2,
    max_warp=0.4,
    p_affine=0.75,
    p_lighting=0.75,
    xtra_tfms=None,
    mode="bilinear",
)
dls = ImageDataLoaders.from_df(
    table,
    fn_col="file",
    label_col="target",
    valid_col="held_out",
    path="",
    folder="/",
    seed=42,
    batch_tfms=[*changes, Normalize.from_stats(*imagenet_stats)],
    bs=6,
    num_workers=0,
)
learn = cnn_learner(dls, resnet18, metrics=[accuracy, RocAucBinary()])


def train(learn):
    learn.fine_tune(2)
    tests = table[["file"]].head(4)
    chances, _ = learn.tta(dl=learn.dls.test_dl(tests))
    tests.assign(target=chances.numpy()[:, 1]).to_csv("submission.csv", index=False)
