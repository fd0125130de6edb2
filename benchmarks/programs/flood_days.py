"""After a script on GitHub that forecasts days of flooding from Gramian angular fields of the sea level."""

import cloudpickle
from fastai.vision.all import *

pixels = pd.read_csv("data/digits/pixels.csv").drop(columns="label").to_numpy()
fields = pixels.reshape(-1, 32, 32) / 127.5 - 1
floods = np.array([[n % days == 0 for days in (2, 3, 4, 5)] for n in range(len(fields))], dtype=int)


def picture_of(n):
    grey = Image.fromarray((127.5 * (fields[n] + 1)).astype(np.uint8))
    return PILImage.create(grey).convert("RGB")


def floods_of(n):
    return tensor(floods[n]).float()


dls = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock(encoded=True, vocab=list(range(4)))),
    splitter=RandomSplitter(),
    get_x=picture_of,
    get_y=floods_of,
).dataloaders(range(len(fields)), bs=6, num_workers=0)
learn = vision_learner(dls, resnet18, loss_func=BCEWithLogitsLossFlat())


def train(learn):
    keep = SaveModelCallback(monitor="valid_loss", fname="best")
    stop = EarlyStoppingCallback(monitor="valid_loss", patience=3, min_delta=0.01)
    learn.fine_tune(2, base_lr=1e-3, wd=0.01, cbs=[keep, stop])
    learn.save("floods")
    learn.export("floods.pkl", pickle_module=cloudpickle)
    chances, _ = learn.get_preds(dl=learn.dls.test_dl([picture_of(n) for n in range(4)]))
    return chances.numpy() > 0.5
