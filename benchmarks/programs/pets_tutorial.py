"""After github.com/OlabisiBello/FastAIPractice, PETS_tutorial_part_two.py."""

from fastai.vision.all import *

block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.2, seed=100),
    get_y=using_attr(RegexLabeller(pat=r"^(\w+)_\d+"), "name"),
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
)
dls = block.dataloaders(Path("data/pets/images"), bs=8)
dls.show_batch(max_n=2, figsize=(6, 9))
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fit_one_cycle(1)
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, lr_max=slice(6e-5, 2e-4))
    learn.save("unfrozen")
    learn.recorder.plot_loss()
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_confusion_matrix(figsize=(4, 4), dpi=60)
    mistakes.plot_top_losses(2, figsize=(4, 4))
