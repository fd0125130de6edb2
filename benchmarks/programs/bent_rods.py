"""After a script on GitHub that predicts three parameters of an elastic rod's shape, with the Huber loss."""

import cloudpickle
from fastai.vision.all import *


def parameters_of(file):
    n = int(file.stem)
    return [round(n / 24, 2), round(n % 3 / 3, 2), round(n % 5 / 5, 2)]


def in_units(length, start, bend):
    return 3 * length + 1, 4 * start, 1.5 * bend - 0.5


def curve(length, start, bend):
    along = torch.from_numpy(np.linspace(0, 1))
    return length * along, bend * torch.sin(start + along)


def error_in_units(guesses, truths):
    rows = zip(guesses, truths, strict=True)
    return sum(F.mse_loss(tensor(in_units(*guess)), tensor(in_units(*truth))) for guess, truth in rows) / len(guesses)


def curve_error(guesses, truths):
    total = 0
    for guess, truth in zip(guesses, truths, strict=True):
        (x, y), (true_x, true_y) = curve(*in_units(*guess.cpu())), curve(*in_units(*truth.cpu()))
        error = F.mse_loss(x, true_x) + F.mse_loss(y, true_y)
        if not error.isnan():
            total = total + error
    return total / len(guesses)


dls = DataBlock(
    blocks=(ImageBlock, RegressionBlock(n_out=3)),
    get_items=get_image_files,
    splitter=RandomSplitter(),
    get_y=parameters_of,
    item_tfms=Resize(32),
    batch_tfms=[],
).dataloaders(Path("data/shapes"), bs=6)
dls.show_batch()
learn = vision_learner(dls, resnet18, loss_func=nn.HuberLoss(delta=0.1), metrics=[error_in_units, curve_error])
learn.to_fp16()


def train(learn):
    _, _, rate, _ = learn.lr_find(num_it=40, suggest_funcs=(minimum, steep, valley, slide))
    learn.fine_tune(1, rate)
    learn.save("rods")
    learn.export("./models/rods_exported", pickle_module=cloudpickle)
    SegmentationInterpretation.from_learner(learn).top_losses()
    unseen = dls.test_dl(list(Path("data/split/test").glob("*/*")))
    for file in random.sample(list(unseen.items), 2):
        print(parameters_of(file), in_units(*learn.predict(file)[0]))
