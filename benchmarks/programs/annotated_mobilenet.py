"""After github.com/Gnosis-MEP/Model-Trainer, model_trainer/model.py and dataloader.py."""

from fastai.vision.all import ImageDataLoaders, Resize, error_rate, get_image_files, pd, plt, vision_learner
from torchvision import models


class Annotations:
    def __init__(self, file):
        self.records = pd.read_csv(file).set_index("id").to_dict("index")

    def category_of(self, name):
        return self.records[name.removesuffix(".jpg")]["label"]


notes = Annotations("data/table/train.csv")
photos = get_image_files("data/table/train")
dls = ImageDataLoaders.from_name_func("data/table", photos, notes.category_of, item_tfms=Resize(32), bs=6)
learn = vision_learner(dls, models.mobilenet_v3_small, pretrained=False, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    learn.show_results()
    plt.show()
