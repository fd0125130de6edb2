"""After a Kaggle notebook for Plant Pathology 2020 that trains on an oversampled table of large photos."""

from fastai.vision.all import *
from sklearn.metrics import roc_auc_score

table = pd.read_csv("data/table/train.csv")[["id", "cross", "disc", "square", "is_valid"]]
table = pd.concat([table, table[:3]]).sample(frac=1, random_state=42).reset_index(drop=True)


def overall_area(scores, truths, among=range(3)):
    wanted = np.eye(3)[truths]
    return np.mean([roc_auc_score(wanted[:, n], scores[:, n]) for n in among])


def cross_area(*both):
    return overall_area(*both, among=[0])


def disc_area(*both):
    return overall_area(*both, among=[1])


def square_area(*both):
    return overall_area(*both, among=[2])


def photo_of(row):
    return Path("data/table/train") / f"{row['id']}.jpg"


def first_marked(row):
    return row[row == 1].index[0]


def by_flag(rows):
    return [rows.index[rows.is_valid == flag].tolist() for flag in (False, True)]


dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=photo_of,
    get_y=first_marked,
    splitter=by_flag,
    item_tfms=RandomResizedCrop(size=40, min_scale=0.8),
    batch_tfms=[*aug_transforms(size=32, flip_vert=True, max_rotate=40), Normalize.from_stats(*imagenet_stats)],
).dataloaders(table, bs=6)
areas = [AccumMetric(area, flatten=False) for area in (cross_area, disc_area, square_area, overall_area)]
learn = cnn_learner(
    dls, arch=resnet18, pretrained=True, n_out=3, loss_func=LabelSmoothingCrossEntropy(0.1), metrics=[accuracy, *areas]
).to_fp16()


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(epochs=1, base_lr=1e-3, freeze_epochs=1)
    learn.recorder.plot_sched()
    errors = ClassificationInterpretation.from_learner(learn, dl=dls.valid)
    errors.plot_confusion_matrix(dpi=60)
    errors.plot_top_losses(4)
