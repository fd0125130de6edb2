"""After github.com/prakhar-17/lung-cancer-detection-fastai, src/model.py."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder(
    Path("data/pair"), train="train", valid="valid", item_tfms=Resize(32), batch_tfms=aug_transforms(), bs=6
)
learn = cnn_learner(dls, resnet18, metrics=[accuracy])


def train(learn):
    suggestions = learn.lr_find(suggest_funcs=(minimum, steep), num_it=20)
    print(f"{suggestions[0]:.1e}")
    learn.fine_tune(2, base_lr=suggestions[0])
    learn.export(Path.cwd() / "lungs.pkl")
