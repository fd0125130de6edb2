"""After a project on GitHub that predicts galaxies' emission lines."""

from fastai.vision.all import *

turns = aug_transforms(do_flip=True, flip_vert=True, max_rotate=0, max_zoom=1.0, max_warp=0, p_lighting=0)
block = DataBlock(
    blocks=(ImageBlock, RegressionBlock),
    get_x=ColReader("id", pref="data/table/train/", suff=".jpg"),
    get_y=ColReader(["score", "cross", "disc", "fold"]),
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=[Resize(40), CropPad(32)],
    batch_tfms=[*turns, Normalize()],
)
dls = ImageDataLoaders.from_dblock(block, pd.read_csv("data/table/train.csv"), bs=6)
learn = vision_learner(dls, resnet18, n_out=4)


def train(learn):
    learn.fit_one_cycle(2)
