"""After github.com/fastai/fastai, nbs/examples/mnist_items.py."""

from fastai.vision.all import *

photos = get_image_files("data/digits")
sets = Datasets(photos, [PILImageBW.create, [parent_label, Categorize()]], splits=GrandparentSplitter()(photos))
dls = sets.dataloaders(bs=6, after_item=[ToTensor(), IntToFloatTensor()])
learn = cnn_learner(dls, resnet18)


def train(learn):
    learn.fit_one_cycle(1, 1e-2)
