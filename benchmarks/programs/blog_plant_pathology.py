"""After Isaac Flath's blog, the post "Plant Pathology Kaggle", up to its distilled labels."""

import albumentations as albu
from fastai.vision.all import *
from sklearn.model_selection import StratifiedKFold

CLASSES = ["cross", "disc", "square"]


class Albumentations(RandTransform):
    split_idx, order = None, 2

    def __init__(self, for_training, for_validation):
        store_attr()

    def before_call(self, b, split_idx):
        self.is_training = split_idx == 0

    def encodes(self, photo: PILImage):
        change = self.for_training if self.is_training else self.for_validation
        return PILImage.create(change(image=np.array(photo))["image"])


class SoftCrossEntropy(nn.Module):
    def forward(self, logits, shares):
        return -(shares * logits.log_softmax(dim=-1)).sum(dim=-1).mean()


class UnitHead(nn.Module):
    def __init__(self, width, scale):
        super().__init__()
        self.linear, self.scale = nn.Linear(width, len(CLASSES)), scale

    def forward(self, features):
        return self.scale * self.linear(features / features.norm(dim=1, keepdim=True))


class LeafNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.trunk = nn.Sequential(*list(resnet18(weights="DEFAULT").children())[:-2])
        self.pool = nn.AdaptiveAvgPool2d(1)
        self.norm = nn.BatchNorm1d(512)
        self.norm.bias.requires_grad_(False)
        self.head = UnitHead(512, scale=1)

    def forward(self, x):
        return self.head(self.norm(self.pool(self.trunk(x)).flatten(1)))


class TargetsFromTable(Callback):
    def before_batch(self):
        first = self.iter * self.dl.bs
        rows = self.dl._DataLoader__idxs[first : first + self.dl.bs]
        self.learn.yb = (Tensor(self.dl.items.iloc[rows][CLASSES].values.copy()),)


augment = albu.Compose(
    [
        albu.Resize(32, 48),
        albu.RandomBrightnessContrast(0.1, 0.1, p=1),
        albu.OneOf([albu.MotionBlur(3), albu.MedianBlur(3), albu.GaussianBlur(3)], p=0.5),
        albu.VerticalFlip(),
        albu.HorizontalFlip(),
        albu.ShiftScaleRotate(0.2, 0.2, 20, p=1),
    ]
)
table = pd.read_csv("data/table/train.csv")
table["file"] = "data/table/train/" + table["file"]
_, fold = next(StratifiedKFold(n_splits=4, shuffle=True, random_state=1).split(table.file, table.label))
dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=ColReader(1),
    get_y=ColReader(2),
    splitter=IndexSplitter(fold),
    item_tfms=[Albumentations(augment, albu.Compose([albu.Resize(32, 48)]))],
    batch_tfms=[Normalize.from_stats(*imagenet_stats)],
).dataloaders(table, bs=9)
learn = Learner(dls, LeafNet(), loss_func=SoftCrossEntropy(), cbs=[GradientClip, TargetsFromTable()]).to_fp16()


def train(learn):
    learn.fine_tune(1, reset_opt=True)
    logits, _ = learn.tta()
    pd.DataFrame(logits.softmax(dim=1), columns=CLASSES).to_csv("distilled.csv", index=False)
    tests = pd.read_csv("data/table/test.csv").assign(cross=0, disc=0, square=0)
    tests["file"] = "data/table/test/" + tests["file"]
    logits, _ = learn.tta(dl=dls.test_dl(tests))
    pd.DataFrame(logits.softmax(dim=1), columns=CLASSES).to_csv("submission.csv", index=False)
