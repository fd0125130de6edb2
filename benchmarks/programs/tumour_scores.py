"""After a script on GitHub that predicts a score from slides of tumours."""

from fastai.vision.all import *

folder = Path("data/ages")
photos = get_image_files(folder)
scores = [(float(photo.parent.name) - 45) / 20.5 for photo in photos]
dls = ImageDataLoaders.from_lists(
    folder, photos, scores, bs=6, item_tfms=Resize(32), batch_tfms=aug_transforms(size=32)
)
learn = cnn_learner(dls, resnet18)


def train(learn):
    learn.fit_one_cycle(n_epoch=2, lr_max=9e-4, wd=0.3)
    table = pd.read_csv("data/table/test.csv").assign(guess=-1.0)
    for photo in Path("data/table/test").iterdir():
        table.loc[table.file == photo.name, "guess"] = learn.predict(photo)[0][0]
    print(table.guess.mean())
