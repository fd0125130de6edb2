"""After a script on GitHub from the ARCS laboratory that classifies a robot's next command."""

from fastai.vision.all import *


def command_of(threshold, name):
    angle = int(Path(name).stem) % 3 - 1
    return "left" if angle > threshold else "right" if angle < -threshold else "forward"


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.recorder.log)


dls = ImageDataLoaders.from_name_func(
    "data/shapes",
    get_image_files("data/shapes"),
    partial(command_of, math.radians(5)),
    valid_pct=0.2,
    shuffle=True,
    bs=6,
    item_tfms=Resize(32),
)
dls.to(torch.device("cpu"))
learn = vision_learner(dls, resnet18, pretrained=False, metrics=accuracy, cbs=Tracker())


def train(learn):
    learn.fit_one_cycle(2)
    learn.export("commands.pkl")
    print(learn.path / "commands.pkl")
