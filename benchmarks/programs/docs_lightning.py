"""After github.com/fastai/fastai, nbs/examples/migrating_lightning.ipynb and migrating_lightning.py."""

from fastai.vision.all import *
from torchvision import datasets, transforms


class Digits(nn.Module):
    """Stands in for a LightningModule, which brings its own loaders."""

    def __init__(self):
        super().__init__()
        self.linear = nn.Linear(32 * 32, 2)

    def forward(self, images):
        return torch.relu(self.linear(images.view(images.size(0), -1)))

    def loader(self, part, **options):
        to_grey_tensor = transforms.Compose([transforms.Grayscale(), transforms.ToTensor()])
        digits = datasets.ImageFolder(f"data/digits/{part}", transform=to_grey_tensor)
        return DataLoader(digits, batch_size=6, num_workers=1, **options)


net = Digits()
dls = DataLoaders(net.loader("train", shuffle=True), net.loader("valid"))
learn = Learner(dls, net, loss_func=F.cross_entropy, opt_func=Adam, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1, 1e-3)
