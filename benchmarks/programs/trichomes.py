"""After github.com/elorberb/thesis, src/classification/fastai/train_model.py."""

from fastai.vision.all import *
from sklearn.metrics import accuracy_score, precision_score, recall_score

dls = ImageDataLoaders.from_folder("data/shapes", valid_pct=0.2, item_tfms=Resize(24), bs=6)
unseen = dls.test_dl(get_image_files("data/split/test"), with_labels=True)
learn = vision_learner(dls, models.resnet18, metrics=[error_rate, Precision(average="macro"), Recall(average="macro")])


def train(learn):
    learn.fine_tune(2)
    print([loss.item() for loss in learn.recorder.losses])
    chances, truth = learn.get_preds(dl=unseen)
    pair = truth.numpy(), chances.argmax(dim=1).numpy()
    scores = [score(*pair, average="macro") for score in (precision_score, recall_score)] + [accuracy_score(*pair)]
    Path("scores.json").write_text(json.dumps(scores))
