"""After github.com/muellerzr/Practical-Deep-Learning-for-Coders-2.0, Computer Vision/06_Scalar_Regression.ipynb."""

from fastai.vision.all import *


def as_age(folder_name: str):
    return int(folder_name)


ages = DataBlock(
    blocks=(ImageBlock, RegressionBlock()),
    get_items=get_image_files,
    splitter=RandomSplitter(),
    get_y=Pipeline([parent_label, as_age]),
    item_tfms=Resize(40, method="squish"),
    batch_tfms=[*aug_transforms(size=32, max_warp=0)],
)
dls = ages.dataloaders("data/ages", bs=6)
dls.show_batch(max_n=2)
learn = cnn_learner(dls, resnet18, loss_func=MSELossFlat(), y_range=(0, 100))


def train(learn):
    learn.fit_one_cycle(1, 1e-2)
    print(learn.predict(get_image_files("data/ages/45")[0]))
