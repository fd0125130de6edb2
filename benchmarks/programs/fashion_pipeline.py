"""After a pipeline on GitHub that trains on Fashion-MNIST, with eight metrics."""

from fastai.vision.all import *

block = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.5),
    get_y=parent_label,
    item_tfms=Resize(32),
)
averaged = [score(average="macro") for score in (F1Score, Precision, Recall, Jaccard)]
scores = [accuracy, *averaged, RocAuc(), HammingLoss(), MatthewsCorrCoef()]
learn = cnn_learner(block.dataloaders("data/shapes", bs=6), resnet18, pretrained=True, metrics=scores)


def train(learn):
    learn.fit(2)
    learn.export(Path("learner.pkl").resolve())
    torch.save(learn.model.state_dict(), "model.pth")
    names = ["loss", *(metric.name for metric in learn.metrics)]
    with open("results.json", "w") as results:
        json.dump(dict(zip(names, learn.validate(), strict=True)), results)
    mistakes = ClassificationInterpretation.from_learner(learn)
    pd.DataFrame(mistakes.confusion_matrix()).to_csv("confusion.csv")
