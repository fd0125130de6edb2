"""After github.com/skj092/kaggle-BirdCLEF-2024, src/train_fastai.py."""

from fastai.vision.all import *


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.smooth_loss)


def spectrogram_of(row):
    first_slice = np.load(f"data/table/arrays/{row['id']}.npy")[0]
    return Image.fromarray(np.dstack([first_slice] * 3))


table = pd.read_csv("data/table/train.csv")
steps = [
    [spectrogram_of, PILImage.create],
    Pipeline([ColReader("label"), Categorize(vocab=list(table.label.unique()))]),
]
sets = [Datasets(rows, tfms=steps) for rows in (table[~table.is_valid], table[table.is_valid])]
dls = DataLoaders.from_dsets(*sets, bs=6, after_item=[ToTensor], after_batch=[IntToFloatTensor()])
learn = vision_learner(dls, resnet18, metrics=accuracy, cbs=Tracker())


def train(learn):
    learn.fine_tune(1)
