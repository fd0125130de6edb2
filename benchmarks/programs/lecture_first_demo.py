"""After github.com/anthonyjclark/cs152fa21, lectures/l01-fastai-demo.py."""

from fastai.vision.all import *

root = Path("data/digits")
dls = ImageDataLoaders.from_folder(root, train="train", valid="valid", bs=6)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(1)
    learn.predict(get_image_files(root / "valid")[0])
    learn.show_results()
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_top_losses(4, figsize=(4, 4))
    mistakes.plot_confusion_matrix(figsize=(4, 4))
    learn.export("demo.pkl")
