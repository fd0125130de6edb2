"""After a script on GitHub that gives a ResNet one channel, for MNIST."""

from fastai.vision.all import *

block = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter(),
    get_y=parent_label,
    batch_tfms=Normalize.from_stats(mean=0.5, std=0.5),
)
model = resnet18()
model.conv1 = nn.Conv2d(1, 64, kernel_size=7, stride=2, padding=3, bias=False)
learn = Learner(block.dataloaders("data/digits", bs=6), model, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1, 0.01)
    learn.validate()
