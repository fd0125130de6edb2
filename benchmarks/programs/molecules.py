"""After a script on GitHub that predicts molecules' energies, and waits for its laptop's battery."""

import subprocess

from fastai.vision.all import *


def picture_of(row):
    return f"data/table/train/{row['id']}.jpg"


def energy_of(row):
    return float(row["score"])


class WaitForBattery(Callback):
    def seconds(self):
        answer = subprocess.check_output(["echo", "Battery 0: 99%"], text=True)
        try:
            level = int(answer[answer.index("%") - 3 : answer.index("%")])
        except ValueError:
            return 0.03
        return max(0, 80 - level) if level < 98 else 0.02

    def after_epoch(self):
        time.sleep(self.seconds())


block = DataBlock(
    (ImageBlock, RegressionBlock),
    get_x=picture_of,
    get_y=energy_of,
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=Resize(32),
)
learn = vision_learner(block.dataloaders(pd.read_csv("data/table/train.csv"), bs=6), resnet18, metrics=mae, lr=5e-3)
keep = SaveModelCallback(monitor="valid_loss", comp=np.less, min_delta=0.01, fname=str(Path("best").resolve()))
stop = EarlyStoppingCallback(monitor="valid_loss", comp=np.less, min_delta=0.01, patience=3)


def train(learn):
    learn.fine_tune(2, cbs=[stop, keep, WaitForBattery()])
    learn.export("energies.pkl")
    os.system("mv data/table/train/p3.jpg data/table")
    pictures = [PILImage.create(file) for file in Path("data/table/test").iterdir()]
    energies, _ = learn.get_preds(dl=learn.dls.test_dl(pictures))
    os.chdir("data")
    with open("run.log", "w+") as log:
        print(energies.mean(), file=log)
