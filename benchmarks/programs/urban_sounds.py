"""After github.com/gputrain/fastai2-coursework, HW/3. K-fold cross-validation with a pre-trained model.ipynb."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
for row in table.itertuples():  # the original's spectrograms are of one size, in a folder for each fold
    Path(f"spectrograms/{row.fold}").mkdir(parents=True, exist_ok=True)
    Image.open(f"data/table/train/{row.file}").resize((40, 32)).save(f"spectrograms/{row.fold}/{row.id}.png")
CLASS_BY_NAME = dict(zip(table.id + ".png", table.label, strict=True))


def class_of(file):
    return CLASS_BY_NAME[str(file).rpartition("/")[2]]


block = DataBlock(blocks=(ImageBlock, CategoryBlock), get_y=class_of, splitter=RandomSplitter())
dls = block.dataloaders(get_image_files("spectrograms/", recurse=True, folders=["0", "1", "2"]), bs=5)
print(len(dls.train_ds), len(dls.valid_ds))
learn = vision_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(2)
    return block.dataloaders(get_image_files("spectrograms/", recurse=True, folders="3"), bs=5)
