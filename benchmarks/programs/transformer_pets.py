"""After github.com/emepetres/fastai-pets-classifier, pets/fine_tune/train.py, learner.py and dataloaders.py."""

from fastai.vision.all import *

set_seed(42)
breeds = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(),
    get_y=RegexLabeller(pat=r"/(\w+)_\d+\.jpg$"),
    item_tfms=RandomResizedCrop(40, min_scale=0.75, ratio=(1.0, 1.0)),
    batch_tfms=[*aug_transforms(size=32, max_warp=0), Normalize.from_stats(*imagenet_stats)],
)
dls = breeds.dataloaders(Path("data/pets/images"), bs=6)
learn = vision_learner(dls, "vit_tiny_patch16_224", pretrained=False, img_size=32, depth=2)


def train(learn):
    learn.fine_tune(1, freeze_epochs=2)
    Path("models").mkdir(exist_ok=True)
    learn.export("models/exported")
    learn.save("saved")
