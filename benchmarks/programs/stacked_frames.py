"""After a notebook on GitHub that predicts a heading from two stacked frames, its first regression."""

from fastai.vision.all import *
from torchvision import transforms


def with_earlier_frame(file):
    earlier = file.with_stem(str(int(file.stem) - 2))
    frames = [Image.open(one).convert("RGB") for one in (file, earlier if earlier.exists() else file)]
    tall = torch.cat([transforms.ToTensor()(frame) for frame in frames], dim=1)
    return np.array(transforms.ToPILImage()(tall))


def degrees_of(file):
    return 90.0 * (int(file.stem) % 3 - 1)


def circle_loss(points, degrees):
    radians = degrees / 180 * np.pi
    return ((points[:, 0] - radians.cos()) ** 2 + (points[:, 1] - radians.sin()) ** 2).mean()


def share_within(points, degrees, limit):
    gap = (degrees / 180 * np.pi - torch.atan2(points[:, 1], points[:, 0])).abs()
    return torch.where(torch.where(gap > np.pi, 2 * np.pi - gap, gap) < limit, 1.0, 0.0).mean()


def roughly(points, degrees):
    return share_within(points, degrees, np.pi / 4)


def nearly(points, degrees):
    return share_within(points, degrees, np.pi / 6)


def closely(points, degrees):
    return share_within(points, degrees, np.pi / 12)


dls = DataBlock(
    blocks=(ImageBlock, RegressionBlock(n_out=2)),
    get_items=get_image_files,
    get_x=with_earlier_frame,
    get_y=degrees_of,
    splitter=RandomSplitter(valid_pct=0.2, seed=47),
).dataloaders(Path("data/digits"), bs=6)
dls.show_batch()
learn = cnn_learner(dls, resnet18, loss_func=circle_loss, y_range=(-1, 1), metrics=[roughly, nearly, closely])


def train(learn):
    learn.fine_tune(2, cbs=[SaveModelCallback(), EarlyStoppingCallback(monitor="valid_loss", patience=10)])
