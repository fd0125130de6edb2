"""After github.com/VMLverse/VMLverse.github.io, _posts/2023-08-09-MiniProject_EmotionClassifer_Part2.md."""

from fastai.vision.all import *
from fastai.vision.widgets import *

folder = Path("data/shapes")
verify_images(get_image_files(folder)).map(Path.unlink)
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(valid_pct=0.25, seed=42),
    get_y=parent_label,
    item_tfms=Resize(24),
)
block = block.new(item_tfms=RandomResizedCrop(32, min_scale=0.5), batch_tfms=aug_transforms())
dls = block.dataloaders(folder, bs=6)
learn = vision_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_confusion_matrix()
    mistakes.plot_top_losses(2, nrows=1)
    cleaner = ImageClassifierCleaner(learn)
    for i in cleaner.delete():
        cleaner.fns[i].unlink()
