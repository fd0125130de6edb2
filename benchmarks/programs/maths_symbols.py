"""After github.com/tbraun3uwo/4442-Group-Project, trainModel.py."""

from fastai.vision.all import *

os.makedirs("saved", exist_ok=True)
symbols = ImageDataLoaders.from_folder("data/shapes", valid_pct=0.2, seed=42, item_tfms=Resize(32), bs=6)
symbols.show_batch()
learn = vision_learner(symbols, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(2)
    learn.path = Path(".")
    learn.export("saved/symbols.pkl")
