"""After a solution on GitHub to Kaggle's Dog Breed Identification that calibrates its predictions."""

from fastai.vision.all import *

set_seed(42, reproducible=True)
dls = ImageDataLoaders.from_df(
    pd.read_csv("data/table/train.csv"),
    path="data/table/train",
    fn_col="file",
    label_col="label",
    valid_pct=0.2,
    seed=42,
    item_tfms=RandomResizedCrop(32),
    batch_tfms=[*aug_transforms(size=32), Normalize.from_stats(*imagenet_stats)],
    bs=6,
)
dls.show_batch()
learn = cnn_learner(dls, resnet18, loss_func=CrossEntropyLossFlat(), metrics=accuracy, path=".").to_fp16()


def cooled(chances, temperature):
    return (chances.float().clamp(min=1e-7).log() / temperature).log_softmax(1)


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(1, 5e-3)
    unlabelled = dls.test_dl([Path(f"data/table/test/t{n}.jpg") for n in range(4)])
    chances, truths = learn.tta(dl=dls.valid)
    best = min((0.9, 1.0, 1.1), key=lambda t: -cooled(chances, t).numpy()[range(len(truths)), truths.numpy()].mean())
    chances, _ = learn.tta(dl=unlabelled)
    pd.DataFrame(cooled(chances, best).exp().numpy(), columns=list(learn.dls.vocab)).to_csv("submission.csv")
