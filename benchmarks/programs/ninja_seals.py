"""After github.com/d1akon/JutsuClassifier, src/model/fastai/fastai_model.py."""

from fastai.vision.all import *
from sklearn.metrics import classification_report

np.random.seed(42)
jitter = aug_transforms(
    size=32, max_rotate=10, max_zoom=1.1, max_lighting=0.2, max_warp=0.2, p_affine=0.75, p_lighting=0.5
)
dls = ImageDataLoaders.from_folder(Path("data/shapes"), valid_pct=0.4, item_tfms=Resize(40), batch_tfms=jitter, bs=6)
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def stop_early():
    return [EarlyStoppingCallback(monitor="valid_loss", patience=3)]


def train(learn):
    learn.fit_one_cycle(2, 3e-3, cbs=stop_early())
    learn.unfreeze()
    learn.fit_one_cycle(1, slice(1e-5, 1e-3), cbs=stop_early())
    learn.export(Path("seals.pkl"))
    loaded = load_learner(learn.path / "seals.pkl")
    chances, truth = learn.get_preds()
    names = [[dls.vocab[code] for code in codes] for codes in (truth, chances.argmax(dim=1))]
    print(classification_report(*names, target_names=dls.vocab))
    seal, code, chances = loaded.predict(PILImage.create("data/table/test/t0.jpg"))
    print(seal, chances[code])
