"""After github.com/mkingopng/pawpularity_final_submission, experiment_7/ex_7_training_&_inference.py."""

import timm
from fastai.vision.all import *


def score_rmse(logits, shares):
    return 100 * F.mse_loss(logits.flatten().sigmoid(), shares).sqrt()


def loaders(splitter):
    block = DataBlock(
        blocks=(ImageBlock, RegressionBlock),
        get_x=ColReader("path"),
        get_y=ColReader("share"),
        splitter=splitter,
        item_tfms=Resize(32),
        batch_tfms=setup_aug_tfms([Brightness(), Contrast(), Hue(), Saturation()]),
    )
    return block.dataloaders(table, bs=6, num_workers=0, seed=2999)


table = pd.read_csv("data/table/train.csv").sample(frac=1).reset_index(drop=True)
table["path"], table["share"] = "data/table/train/" + table["file"], table["score"] / 100
set_seed(2999, reproducible=True)
_, held_out = RandomSplitter(0.2)(range(len(table)))
dls = loaders(IndexSplitter(held_out))
tiny = {"img_size": 32, "window_size": 4, "embed_dim": 8, "depths": (2, 1), "num_heads": (1, 2)}
swin = timm.create_model("swin_tiny_patch4_window7_224", num_classes=dls.c, **tiny)
learn = Learner(dls, swin, loss_func=BCEWithLogitsLossFlat(), metrics=score_rmse, cbs=[MixUp(0.2)]).to_fp16()


def train(learn):
    stop = EarlyStoppingCallback(monitor="score_rmse", comp=np.less, patience=2)
    learn.fit_one_cycle(2, 2e-5, cbs=[SaveModelCallback(), stop])
    learn.recorder.plot_loss()
    learn.unfreeze()
    learn.fit_one_cycle(1, lr_max=slice(1e-6, 1e-4))
    learn = learn.to_fp32()
    learn.export("fold0.pkl")
    learn.save("fold0.pkl")

    fresh = loaders(RandomSplitter(0.2))
    tests = pd.read_csv("data/table/test.csv")
    tests["path"] = "data/table/test/" + tests["file"]
    shares, _ = learn.tta(dl=fresh.test_dl(tests), n=5, beta=0)
    checked, _ = learn.tta(dl=fresh.test_dl(table.loc[list(held_out)]), n=5, beta=0)
    print(100 * checked)
    tests.assign(score=100 * shares.flatten().numpy()).to_csv("submission.csv", index=False)
