"""After a baseline script on GitHub for Kaggle's Plant Pathology 2021, with an encoder from self_supervised."""

import timm
from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
files, tags = table["file"].values, dict(zip(table["file"], table["tags"].str.split(), strict=True))


def open_photo(name):
    return PILImage.create(Path("data/table/train") / name)


def tags_of(name):
    return tags[name]


class Tracker(Callback):
    def after_epoch(self):
        print(self.epoch, self.recorder.log)


steps = [[open_photo, ToTensor, RandomResizedCrop(32, min_scale=0.7)], [tags_of, MultiCategorize(), OneHotEncode]]
leaves = Datasets(files, tfms=steps, splits=RandomSplitter(valid_pct=0.1, seed=0.2)(files))
dls = leaves.dataloaders(bs=6, after_batch=[IntToFloatTensor, *aug_transforms()])
encoder = timm.create_model("tf_efficientnet_b0", pretrained=False, in_chans=3, num_classes=0, global_pool="catavgmax")
with torch.no_grad():
    width = encoder(torch.randn(2, 3, 32, 32)).size(-1)
head = nn.Sequential(*LinBnDrop(width, 32, p=0.25, act=nn.ReLU(inplace=True)), *LinBnDrop(32, dls.c, p=0.5))
learn = Learner(
    dls,
    nn.Sequential(encoder, head),
    opt_func=ranger,
    cbs=[SaveModelCallback(every_epoch=True, fname="leaves"), Tracker()],
    metrics=[F1ScoreMulti(average="macro"), F1ScoreMulti(average="micro")],
    loss_func=BCEWithLogitsLossFlat(),
)
learn.to_fp16()


def train(learn):
    learn.fit_flat_cos(2, 1e-2, pct_start=0.25)
