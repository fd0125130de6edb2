"""After github.com/djr812/fastAI_MNist, train_model.py."""

from fastai.vision.all import *

jitter = aug_transforms(
    do_flip=False, max_rotate=15.0, max_zoom=1.1, max_lighting=0.2, max_warp=0.2, p_affine=0.7, p_lighting=0.7
)
dls = ImageDataLoaders.from_folder(
    Path("data/digits"),
    valid_pct=0.2,
    item_tfms=[ToTensor(), Resize(28)],
    batch_tfms=[*jitter, Normalize.from_stats(*imagenet_stats)],
    num_workers=0,
    bs=6,
)


def unit(n_in, n_out, stride=1):
    return [nn.Conv2d(n_in, n_out, 3, stride, 1), nn.BatchNorm2d(n_out), nn.ReLU()]


class DigitNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(*unit(3, 4), nn.Dropout2d(0.2))
        self.early, self.middle, self.late = (self.stage(width) for width in (4, 8, 16))
        self.average, self.drop, self.classes = nn.AdaptiveAvgPool2d(1), nn.Dropout(0.5), nn.Linear(32, 2)

    def stage(self, width):
        return nn.Sequential(*unit(width, 2 * width, 2), *unit(2 * width, 2 * width), nn.Dropout2d(0.2))

    def forward(self, photos):
        features = self.average(self.late(self.middle(self.early(self.stem(photos)))))
        return self.classes(self.drop(features.view(features.size(0), -1)))


helpers = [
    CSVLogger(),
    SaveModelCallback(monitor="accuracy", comp=np.greater, fname="best"),
    ReduceLROnPlateau(monitor="valid_loss", patience=2),
]
learn = Learner(dls, DigitNet(), loss_func=F.cross_entropy, metrics=[accuracy, error_rate], cbs=helpers)


def train(learn):
    rate = learn.lr_find(num_it=20).valley
    learn.fit_one_cycle(2, rate)
    learn.fit_one_cycle(1, rate / 10)
    learn.load("best")
    torch.save(learn.model.state_dict(), "weights.pkl")
    print(learn.validate()[1])
    print(learn.validate()[2])
