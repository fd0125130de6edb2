"""After a script on GitHub that enters a competition on regression with AlexNet."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")[["file", "score"]]
dls = ImageDataLoaders.from_df(table, path="data/table/train", bs=6, y_block=RegressionBlock, item_tfms=Resize(64))
learn = cnn_learner(dls, alexnet, pretrained=False, metrics=mse)


def train(learn):
    learn.fine_tune(1)
    photos = get_image_files("data/table/test")
    loader = dls.test_dl(photos)
    loader.show_batch()
    *_, numbers = learn.get_preds(dl=loader, with_decoded=True)
    sheet = {"id": [photo.stem for photo in photos], "label": [row[0] for row in numbers.numpy()]}
    pd.DataFrame(sheet).to_csv("submission.csv", index=False)
