"""After a script on GitHub that trains on the rows of Kaggle's Digit Recognizer in a workflow."""

from fastai.vision.all import *


def rows_of(folder):
    return pd.read_csv(folder / "pixels.csv").to_numpy().tolist()


def pixels_of(row):
    return np.array(row[-1024:]).reshape(32, 32).astype(np.uint8)


def digit_of(row):
    return row[0]


block = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock),
    get_items=rows_of,
    get_x=pixels_of,
    get_y=digit_of,
    splitter=RandomSplitter(seed=42),
    item_tfms=Resize(40),
)
learn = cnn_learner(
    DataLoaders.from_dblock(block, source=Path("data/digits"), bs=6), resnet18, metrics=[accuracy, error_rate]
)


def train(learn):
    learn.fine_tune(1)
    plt.figure(figsize=(6, 3))
    learn.recorder.plot_loss()
    plt.savefig("loss.png")
    plt.clf()
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix(figsize=(5, 5))
    plt.savefig("confusion.png")
