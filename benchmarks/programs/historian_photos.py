"""After github.com/programminghistorian/jekyll, en/lessons/computer-vision-deep-learning-pt2.md."""

from fastai.vision.all import *
from sklearn.metrics import classification_report, f1_score

table = pd.read_csv("data/table/train.csv")[["file", "tags"]]
table["tags"] = table["tags"].str.replace(" ", "|")
table.loc[5, "tags"] = ""  # some of the original's photos have no label
dls = ImageDataLoaders.from_df(
    table,
    folder="data/table/train",
    bs=5,
    label_delim="|",
    item_tfms=Resize(32),
    batch_tfms=setup_aug_tfms([Rotate(max_deg=90, p=0.75), Zoom(), Flip()]),
    valid_pct=0.3,
    seed=42,
)
dls.show_batch(unique=True, figsize=(5, 5))
learn = vision_learner(dls, resnet18, metrics=[F1ScoreMulti(), accuracy_multi])


def train(learn):
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, lr_max=2e-2)
    learn.recorder.plot_loss()
    learn.save("head")
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(2, lr_max=slice(6e-6, 4e-4), cbs=[SaveModelCallback(monitor="f1_score")])
    shares, truths = learn.get_preds()
    print(f1_score(truths, shares > 0.5, average="macro"))
    print(classification_report(truths, shares > 0.5, target_names=dls.vocab, zero_division=1))
