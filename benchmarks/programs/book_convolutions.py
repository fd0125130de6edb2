"""After github.com/fastai/fastbook, clean/13_convolutions.ipynb."""

from fastai.vision.all import *

dls = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock),
    get_items=get_image_files,
    splitter=GrandparentSplitter("train", "valid"),
    get_y=parent_label,
    batch_tfms=Normalize(),
).dataloaders(Path("data/digits"), bs=6)
dls.show_batch(max_n=2, figsize=(4, 4))


def halve(n_in, n_out, kernel=3, relu=True):
    step = nn.Sequential(nn.Conv2d(n_in, n_out, kernel, stride=2, padding=kernel // 2), nn.BatchNorm2d(n_out))
    return step.append(nn.ReLU()) if relu else step


net = sequential(halve(1, 4, kernel=5), halve(4, 8), halve(8, 8), halve(8, 16), halve(16, 2, relu=False), Flatten())
learn = Learner(dls, net, loss_func=F.cross_entropy, metrics=accuracy, cbs=ActivationStats(with_hist=True))


def train(learn):
    learn.fit_one_cycle(2, 0.06)
    learn.recorder.plot_sched()
    learn.activation_stats.plot_layer_stats(-2)
    learn.activation_stats.color_dim(-4)
