"""After the lemon project of Weights & Biases' course."""

from fastai.vision.all import *


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.recorder.log)


table = pd.read_csv("data/table/train.csv")
dls = ImageDataLoaders.from_df(
    table,
    path="data/table/train",
    seed=42,
    fn_col="file",
    label_col="cross",
    valid_col="is_valid",
    item_tfms=Resize(32),
    bs=6,
)
scores = [accuracy, Precision(), Recall(), F1Score()]
learn = vision_learner(dls, "resnet18.tv_in1k", metrics=scores, cbs=[Tracker(), SaveModelCallback(monitor="f1_score")])


def train(learn):
    learn.fine_tune(2, 2e-3)
    images, probabilities, targets, labels = learn.get_preds(with_input=True, with_decoded=True)
    print(len(images), pd.DataFrame({"mould": probabilities[:, 1], "label": labels, "target": targets}))
