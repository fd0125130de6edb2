"""After github.com/kongwilson/pawpularity, using_fastai/loader.py."""

import timm
from fastai.vision.all import *

set_seed(7, reproducible=True)
table = pd.read_csv("data/table/train.csv").sample(frac=1).reset_index(drop=True)
table["path"], table["share"], table["is_valid"] = "train/" + table["file"], table["score"] / 100, table["fold"] == 0


def loaders():
    colour_changes = setup_aug_tfms([Brightness(), Contrast(), Hue(), Saturation()])
    return ImageDataLoaders.from_df(
        table,
        valid_col="is_valid",
        seed=7,
        fn_col="path",
        folder="data/table",
        label_col="share",
        y_block=RegressionBlock,
        bs=6,
        num_workers=0,
        item_tfms=Resize(32),
        batch_tfms=colour_changes,
    )


def score_rmse(logits, shares):
    return 100 * F.mse_loss(logits.flatten().sigmoid(), shares).sqrt()


dls = loaders()
tiny = {"img_size": 32, "window_size": 4, "embed_dim": 8, "depths": (2, 1), "num_heads": (1, 2)}
swin = timm.create_model("swin_tiny_patch4_window7_224", num_classes=dls.c, **tiny)
learn = Learner(dls, swin, loss_func=BCEWithLogitsLossFlat(), metrics=score_rmse).to_fp16()


def train(learn):
    rate = learn.lr_find(end_lr=3e-2, num_it=20).valley
    keep_best = SaveModelCallback(monitor="score_rmse", fname="fold0", comp=np.less)
    stop = EarlyStoppingCallback(monitor="score_rmse", min_delta=0.1, comp=np.less, patience=5)
    learn.fit_one_cycle(2, rate, cbs=[keep_best, stop])
    learn.recorder.plot_loss()
    tests = pd.read_csv("data/table/test.csv")
    tests["path"] = "test/" + tests["file"]
    return learn.tta(dl=loaders().test_dl(tests), n=5, beta=0)
