"""After a script on GitHub that classifies tiles of land, with doubled augmentation."""

from fastai.vision.all import *

# The original's tiles are all of one size.
tiles = Path("tiles")
tiles.mkdir()
for file in get_image_files("data/pets/images"):
    Image.open(file).resize((32, 32)).save(tiles / file.name)

block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(seed=42),
    get_y=using_attr(RegexLabeller(r"(\w+)_\d+\.jpg$"), "name"),
    batch_tfms=aug_transforms(mult=2),
)
dls = block.dataloaders(tiles, bs=6)
dls = block.new(batch_tfms=aug_transforms(mult=2.0)).dataloaders(tiles, bs=6)
dls.train.show_batch(nrows=2, unique=True)
learn = vision_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    print(learn.summary())
    learn.fine_tune(2)
    learn.export("land.pkl")
