"""After a guide on GitHub to Kaggle's Dogs vs. Cats."""

from fastai.vision.all import *
from tqdm import tqdm

table = pd.read_csv("data/table/train.csv")[["file", "cross"]]
dls = ImageDataLoaders.from_df(table, "data/table/train", folder=None, item_tfms=Resize(32, 32), bs=6)
learn = cnn_learner(dls, resnet18, metrics=[accuracy, error_rate]).to_fp16()


def train(learn):
    learn.fine_tune(2, 1e-3)
    learn.show_results()
    print([learn.predict(photo)[0] for photo in tqdm(get_image_files("data/table/test"))])
