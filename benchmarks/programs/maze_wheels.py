"""After a notebook on GitHub that predicts the speeds of two wheels in a ray-cast maze."""

from fastai.vision.all import *


def speeds_of(file):
    turn = int(file.stem) % 3
    return tensor([[2.5, -2.5], [-2.5, 2.5], [2.5, 2.5]][turn])


def turn_of(speeds):
    return speeds[:, 1] - speeds[:, 0]


def turning_loss(guesses, truths):
    wanted = turn_of(truths)
    misses = F.mse_loss(wanted, turn_of(guesses), reduction="none").T
    return ((wanted + 0.05).abs().square() * misses).mean() + F.mse_loss(truths, guesses)


def close_turns(guesses, truths):
    return torch.where((turn_of(truths) - turn_of(guesses)).abs() < 0.1, 1.0, 0.0).mean()


def same_side(guesses, truths):
    turn = turn_of(guesses)
    return torch.where(torch.logical_or(turn.sign() == turn_of(truths).sign(), turn.abs() < 0.1), 1.0, 0.0).mean()


views = Path("data/digits")
dls = DataBlock(
    blocks=(ImageBlock, RegressionBlock),
    get_items=get_image_files,
    get_y=speeds_of,
    splitter=RandomSplitter(valid_pct=0.2, seed=47),
).dataloaders(views, bs=6)
dls.show_batch(max_n=4, figsize=(4, 3))
print([part.shape for part in dls.one_batch()])
learn = cnn_learner(dls, resnet18, y_range=(-100, 100), loss_func=turning_loss, metrics=[mse, close_turns, same_side])


def train(learn):
    learn.fine_tune(2, cbs=[SaveModelCallback(), EarlyStoppingCallback(monitor="valid_loss", patience=5)])
    learn.export("wheels.pkl")
    first = get_image_files(views)[0]
    learn.predict(first)
    return load_learner("wheels.pkl").predict(np.array(Image.open(first).convert("RGB")))
