"""After a script on GitHub that finds infarctions in pictures of the PTB electrocardiograms."""

from fastai.vision.all import *

started = int(time.time())


def finding_of(file):
    return str(int(file.stem) % 3)


class SaveEachEpoch(Callback):
    def __init__(self):
        super().__init__()
        self.saved = 0

    def after_epoch(self):
        self.learn.save(f"run_{started}_epoch_{self.saved}")
        self.saved += 1


dls = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock(vocab=["0", "1", "2"])),
    get_items=get_image_files,
    get_y=finding_of,
    splitter=RandomSplitter(valid_pct=0.1, seed=42),
).dataloaders(os.path.join("data", "digits"), bs=6)
scores = [score(labels=[n]) for n in range(3) for score in (RecallMulti, PrecisionMulti, F1ScoreMulti)]
learn = vision_learner(dls, models.resnet18, metrics=scores, cbs=[CSVLogger(fname=f"{started}.csv"), SaveEachEpoch()])


def train(learn):
    learn.fine_tune(2, base_lr=3e-4)
    learn.remove_cbs(CSVLogger)  # its closed file cannot be pickled
    learn.export("traces.pkl")
