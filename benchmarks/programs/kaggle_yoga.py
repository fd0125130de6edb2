"""After a Kaggle notebook for a data set of yoga poses."""

from fastai.vision.all import *
from PIL import ImageFile

ImageFile.LOAD_TRUNCATED_IMAGES = True
dls = ImageDataLoaders.from_folder(
    Path("data/split"),
    train="train",
    valid="test",
    valid_pct=None,
    seed=None,
    vocab=None,
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
    bs=6,
    val_bs=None,
    shuffle_train=True,
    device=None,
)
dls.show_batch()
learn = cnn_learner(dls, resnet18, metrics=[accuracy])
learn.model_dir = os.path.abspath("output")


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(1, base_lr=1e-3, freeze_epochs=2)
    errors = ClassificationInterpretation.from_learner(learn)
    errors.most_confused(min_val=2)
    errors.plot_top_losses(3, nrows=1)
    learn.save("first-90%")
    learn.load("first-90%")
    learn.fine_tune(1, 1e-6)
    learn.save("second-95%")
