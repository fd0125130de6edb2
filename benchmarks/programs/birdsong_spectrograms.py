"""After github.com/seatim/birdclef2023, train_classifier.py and adak/glue.py."""

from datetime import datetime

from fastai.metrics import ActivationType
from fastai.vision.all import *
from sklearn.metrics import average_precision_score
from sklearn.model_selection import train_test_split


class EvenSplitter:
    def __init__(self, share, seed):
        self.share, self.seed = share, seed

    def __call__(self, files):
        species = [parent_label(file) for file in files]
        parts = train_test_split(
            list(range(len(files))), test_size=self.share, random_state=self.seed, stratify=species
        )
        return tuple(L(part) for part in parts)


def mean_precision(scores, truths, count):
    return average_precision_score(F.one_hot(truths, count), scores)


root = "data/shapes"
species = np.unique(pd.read_csv("data/table/train.csv").label)
block = DataBlock(
    blocks=(ImageBlock(PILImageBW), CategoryBlock(vocab=species)),
    get_items=get_image_files,
    splitter=EvenSplitter(0.2, None),
    get_y=parent_label,
    item_tfms=Resize(32),
    batch_tfms=[Brightness(0.8), Contrast(0.8)],
)
dls = ImageDataLoaders.from_dblock(block, root, path=root, bs=6)
dls.show_batch()
precision = AccumMetric(partial(mean_precision, count=len(species)), activation=ActivationType.Sigmoid, flatten=False)
learn = vision_learner(dls, "efficientnet_b0", metrics=[error_rate, precision], cbs=None).to_fp16()


def train(learn):
    learn.fine_tune(1, 0.01)
    learn.export(f"birds-{datetime.now():%Y%m%d.%H%M%S}.pkl")
