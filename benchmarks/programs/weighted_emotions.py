"""After github.com/deviamar/MLSN-Team-6, train_fastai.py."""

from fastai.vision.all import *
from sklearn.metrics import classification_report

set_seed(42, reproducible=True)
gentle = aug_transforms(max_rotate=8, max_zoom=1.08, max_lighting=0.2, max_warp=0.02)
dls = ImageDataLoaders.from_folder(
    Path("data/shapes"),
    valid_pct=0.2,
    seed=42,
    bs=6,
    item_tfms=Resize(32),
    batch_tfms=[*gentle, Normalize.from_stats(*imagenet_stats)],
)
seen = torch.cat([targets for _, targets in dls.train])
rarity = 1 / torch.bincount(seen, minlength=dls.c).float().clamp(min=1)
loss = CrossEntropyLossFlat(weight=(rarity / rarity.mean()).to(dls.device))
learn = vision_learner(
    dls,
    "mobilenetv3_small_100.lamb_in1k",
    pretrained=True,
    loss_func=loss,
    metrics=[accuracy, F1Score(average="macro")],
)


def train(learn):
    keep_best = SaveModelCallback(monitor="valid_loss", fname="best")
    learn.fine_tune(2, base_lr=2e-3, cbs=[keep_best, EarlyStoppingCallback(monitor="valid_loss", patience=3)])
    probabilities, targets = learn.get_preds(dl=dls.valid)
    print(classification_report(targets.numpy(), probabilities.argmax(dim=1).numpy()))
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix(figsize=(6, 6))
    learn.export("emotions.pkl")
