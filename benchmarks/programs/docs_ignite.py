"""After github.com/huangyingw/fastai_fastai, nbs/examples/migrating_ignite.py, and fastai's module of that name."""

from fastai.vision.all import *
from torchvision import datasets, transforms


class Digits(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second, self.drop = nn.Conv2d(1, 4, 5), nn.Conv2d(4, 8, 5), nn.Dropout2d()
        self.hidden, self.out = nn.Linear(200, 12), nn.Linear(12, 2)

    def forward(self, images):
        maps = F.relu(F.max_pool2d(self.first(images), 2))
        maps = F.relu(F.max_pool2d(self.drop(self.second(maps)), 2))
        features = F.dropout(F.relu(self.hidden(maps.view(-1, 200))), training=self.training)
        return F.log_softmax(self.out(features), dim=-1)


def loader(part, size, shuffle):
    steps = [transforms.Grayscale(), transforms.ToTensor(), transforms.Normalize((0.13,), (0.31,))]
    digits = datasets.ImageFolder(f"data/digits/{part}", transform=transforms.Compose(steps))
    return DataLoader(digits, batch_size=size, shuffle=shuffle)


dls = DataLoaders(loader("train", 6, shuffle=True), loader("valid", 12, shuffle=False))
learn = Learner(dls, Digits(), loss_func=nn.NLLLoss(), opt_func=partial(SGD, mom=0.5), metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1, 0.01)
