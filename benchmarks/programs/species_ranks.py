"""After a script on GitHub that tags photos with their species, genus and family."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
names = [*table.label.unique(), *table.colour.unique()]
dls = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock(vocab=names)),
    splitter=ColSplitter(),
    get_x=ColReader(0, pref=Path("data/table/train")),
    get_y=ColReader(1, label_delim=" "),
    item_tfms=Resize(40),
    batch_tfms=aug_transforms(size=32),
).dataloaders(table.assign(file=table.file.map(Path))[["file", "tags", "is_valid"]], bs=6)
by_tag, by_photo = F1ScoreMulti(thresh=0.5, average="macro"), F1ScoreMulti(thresh=0.5, average="samples")
by_tag.name, by_photo.name = "F1 (tags)", "F1 (photos)"
out = Path("run")
out.mkdir()
learn = vision_learner(
    dls,
    resnet18,
    metrics=[partial(accuracy_multi, thresh=0.5), by_tag, by_photo],
    cbs=[ShowGraphCallback(), CSVLogger(out / "species.csv")],
)


def train(learn):
    learn.fine_tune(2, 2e-2)
    bare = vision_learner(learn.dls, resnet18)
    bare.model = learn.model
    bare.export(out / "species.pkl")
