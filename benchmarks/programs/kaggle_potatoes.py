"""After a Kaggle notebook that trains two convolutions on the potatoes of Fruits 360."""

from fastai.vision.all import *


class TwoConvolutions(Module):
    def __init__(self, n_out):
        self.first, self.second = nn.Conv2d(3, 8, kernel_size=3), nn.Conv2d(8, 16, kernel_size=3)
        self.pool, self.last = nn.AdaptiveAvgPool2d(1), nn.Linear(16, n_out)

    def forward(self, x):
        for convolve in (self.first, self.second):
            x = F.relu(F.max_pool2d(convolve(x), 2))
        x = self.pool(x)
        return self.last(x.view(-1, x.shape[1]))


files = [file for folder in Path("data/shapes").ls() for file in folder.ls()]
dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=ColReader("file"),
    get_y=ColReader("kind"),
    splitter=RandomSplitter(),
    item_tfms=Resize(32),
    batch_tfms=[Normalize.from_stats(*imagenet_stats), *aug_transforms()],
).dataloaders(pd.DataFrame({"file": files, "kind": [file.parent.name for file in files]}), bs=6)
dls.show_batch()
learn = Learner(dls, TwoConvolutions(dls.c), loss_func=nn.CrossEntropyLoss(), metrics=[accuracy])


def train(learn):
    learn.summary()
    learn.fit_one_cycle(2, lr_max=3e-3, wd=1e-2)
    learn.recorder.plot_loss()
