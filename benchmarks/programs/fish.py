"""After github.com/yanirs/ichthywhat, ichthywhat/experiments.py."""

from fastai.vision.all import *


class Tracker(Callback):
    run_after = Recorder

    def __init__(self, step=0):
        self.step = step

    def after_epoch(self):
        self.step += 1
        print(self.step, dict(zip(self.recorder.metric_names[1:], self.recorder.log[1:], strict=False)))


def top_2_accuracy(outputs, targets):
    return top_k_accuracy(outputs, targets, k=2)


def species_of(photo):
    return photo.name.split("_")[0].capitalize()


set_seed(42, reproducible=True)
dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    get_y=species_of,
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=RandomResizedCrop(32, min_scale=0.5),
    batch_tfms=aug_transforms(),
).dataloaders(Path("data/pets/images"), bs=8)
learn = cnn_learner(dls, resnet18, metrics=[accuracy, top_2_accuracy], cbs=Tracker())


def train(learn):
    learn.fine_tune(1)
    learn.remove_cb(Tracker)
    found = learn.lr_find(num_it=12, suggest_funcs=[SuggestionMethod.Valley], show_plot=False)
    learn.add_cb(Tracker())
    learn.fit_one_cycle(1, found.valley)
