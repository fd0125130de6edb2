"""After github.com/fastai/fastbook, clean/04_mnist_basics.ipynb."""

from fastai.vision.all import *


def pairs(part):
    ones, zeros = ((Path("data/digits") / part / digit).ls().sorted() for digit in "10")
    rows = torch.stack([tensor(Image.open(file)) for file in ones + zeros]).float().view(-1, 32 * 32) / 255
    is_one = tensor([1] * len(ones) + [0] * len(zeros)).unsqueeze(1)
    return list(zip(rows, is_one, strict=True))


def distance_from_truth(scores, is_one):
    chance = scores.sigmoid()
    return torch.where(is_one == 1, 1 - chance, chance).mean()


def share_right(scores, is_one):
    return ((scores.sigmoid() > 0.5) == is_one).float().mean()


dls = DataLoaders(DataLoader(pairs("train"), batch_size=6), DataLoader(pairs("valid"), batch_size=6))
net = nn.Sequential(nn.Linear(32 * 32, 10), nn.ReLU(), nn.Linear(10, 1))
learn = Learner(dls, net, opt_func=SGD, loss_func=distance_from_truth, metrics=share_right)


def train(learn):
    learn.fit(3, 0.1)
    plt.plot(L(learn.recorder.values).itemgot(2))
    return learn.recorder.values[-1][2]
