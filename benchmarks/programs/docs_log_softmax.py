"""After github.com/fastai/fastai, nbs/examples/migrating_fastai.py."""

from fastai.vision.all import *
from torchvision import datasets, transforms


class Digits(nn.Sequential):
    def __init__(self):
        body = [nn.Conv2d(1, 4, 3), nn.ReLU(), nn.Conv2d(4, 8, 3), nn.MaxPool2d(2), nn.Dropout2d(0.25)]
        head = [nn.Linear(8 * 14 * 14, 16), nn.ReLU(), nn.Dropout2d(0.5), nn.Linear(16, 2), nn.LogSoftmax(dim=1)]
        super().__init__(*body, Flatten(), *head)


prepare = transforms.Compose([transforms.Grayscale(), transforms.ToTensor(), transforms.Normalize((0.13,), (0.31,))])


def loader(part, size):
    digits = datasets.ImageFolder(f"data/digits/{part}", transform=prepare)
    return DataLoader(digits, batch_size=size, shuffle=True, num_workers=1, pin_memory=True)


dls = DataLoaders(loader("train", 6), loader("valid", 12))
learn = Learner(dls, Digits(), loss_func=F.nll_loss, opt_func=Adam, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1, 1e-2)
