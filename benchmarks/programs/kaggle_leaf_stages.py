"""After a Kaggle notebook for Plant Pathology 2020 that trains ten folds at three sizes, its first Learner."""

from fastai.vision.all import *
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

table = pd.read_csv("data/table/train.csv")[["id", "cross", "disc", "square"]]


def loaders(splitter, side):
    return DataBlock(
        blocks=(ImageBlock, CategoryBlock),
        get_x=ColReader(0, pref=Path("data/table/train"), suff=".jpg"),
        get_y=Pipeline([lambda row: row.index[row == 1][0]]),
        splitter=splitter,
        item_tfms=RandomResizedCrop(side + 8),
        batch_tfms=[*aug_transforms(size=side, flip_vert=True), Normalize.from_stats(*imagenet_stats)],
    ).dataloaders(table, bs=6)


def mean_area(scores, truths, among=range(3)):
    return np.mean([roc_auc_score(np.eye(3)[truths][:, n], scores[:, n]) for n in among])


def cross_area(*both):
    return mean_area(*both, among=[0])


def disc_area(*both):
    return mean_area(*both, among=[1])


def square_area(*both):
    return mean_area(*both, among=[2])


whole_set = partial(AccumMetric, flatten=False)
scores = [error_rate, *map(whole_set, (cross_area, disc_area, square_area, mean_area))]
first = loaders(RandomSplitter(), 32)
labels = [label for part in (first.train, first.valid) for _, label in part.dataset]
_, fold = next(StratifiedKFold(n_splits=2, shuffle=True).split(table.id.to_numpy(), np.array(labels)))
learn = cnn_learner(loaders(IndexSplitter(fold), 32), resnet18, metrics=scores)


def train(learn):
    learn.fine_tune(1, 1e-3)
    learn.save("small")
