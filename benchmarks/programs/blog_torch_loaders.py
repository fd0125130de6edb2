"""After github.com/muellerzr/fastblog, _notebooks/2021-02-14-Pytorchtofastai.ipynb."""

import torch
from fastai.callback.progress import ProgressCallback  # noqa: F401
from fastai.data.core import DataLoaders
from fastai.learner import Learner
from fastai.optimizer import OptimWrapper
from torch import nn
from torch.utils.data import DataLoader
from torchvision import datasets, transforms


class SmallNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.halve = nn.Conv2d(3, 4, 5), nn.Conv2d(4, 8, 5), nn.MaxPool2d(2)
        self.wide, self.narrow, self.last = nn.Linear(200, 24), nn.Linear(24, 12), nn.Linear(12, 3)

    def forward(self, x):
        for convolution in (self.first, self.second):
            x = self.halve(convolution(x).relu())
        return self.last(self.narrow(self.wide(x.view(-1, 200)).relu()).relu())


def plain_sgd(parameters, **settings):
    return OptimWrapper(parameters, torch.optim.SGD, **settings)


prepare = transforms.Compose(
    [transforms.Resize((32, 32)), transforms.ToTensor(), transforms.Normalize([0.5] * 3, [0.5] * 3)]
)
dls = DataLoaders(
    DataLoader(datasets.ImageFolder("data/split/train", prepare), batch_size=4, shuffle=True, num_workers=0),
    DataLoader(datasets.ImageFolder("data/split/valid", prepare), batch_size=4, shuffle=False, num_workers=0),
)
learn = Learner(dls, SmallNet(), loss_func=nn.CrossEntropyLoss(), opt_func=plain_sgd)


def train(learn):
    learn.fit(2)
    torch.save(learn.model.state_dict(), "weights.pth")
