"""After github.com/aorursy/KT_dataset_py, muellerzr_plant-pathology-fastai2-exploration.py."""

from fastai.vision.all import *
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

CLASSES = ["cross", "disc", "square"]


def photo_of(row):
    name = next(iter(row))
    return Path("data/table", "test" if name.startswith("t") else "train", f"{name}.jpg")


def class_of(row):
    return CLASSES[np.flatnonzero(row == 1)[0] - 1]


@delegates(RAdam)
def own_ranger(parameters, lr, mom=0.95, wd=0.01, eps=1e-6, **kwargs):
    return Lookahead(RAdam(parameters, lr=lr, mom=mom, wd=wd, eps=eps, **kwargs))


def roc_auc(scores, truths, among=(0, 1, 2)):
    one_hot = np.eye(3)[truths]
    return np.mean([roc_auc_score(one_hot[:, n], scores[:, n]) for n in among])


def cross_auc(*both):
    return roc_auc(*both, among=[0])


def disc_auc(*both):
    return roc_auc(*both, among=[1])


def square_auc(*both):
    return roc_auc(*both, among=[2])


table = pd.read_csv("data/table/train.csv")[["id", *CLASSES]]
everything = Datasets(items=table.to_numpy(), tfms=[[photo_of, PILImage.create], [class_of, Categorize]])
at_once = TfmdDL(
    everything,
    after_item=[RandomResizedCrop(32), ToTensor()],
    after_batch=[IntToFloatTensor(), Normalize()],
    bs=len(everything),
)
measured = at_once.after_batch.normalize

labels = np.array([label for _, label in everything])
_, fold = next(StratifiedKFold(n_splits=3, shuffle=True).split(table.id, labels))
dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=photo_of,
    get_y=class_of,
    splitter=IndexSplitter(fold),
    item_tfms=RandomResizedCrop(40),
    batch_tfms=[
        *aug_transforms(size=32, flip_vert=True),
        Normalize.from_stats(measured.mean.flatten(), measured.std.flatten()),
    ],
).dataloaders(table, bs=4)
areas = [AccumMetric(area, flatten=False) for area in (cross_auc, disc_auc, square_auc, roc_auc)]
net = xresnet18(pretrained=False, act_cls=Mish, sa=True, n_out=dls.c)
learn = Learner(dls, net, opt_func=own_ranger, loss_func=CrossEntropyLossFlat(), metrics=[error_rate, *areas])


def train(learn):
    learn.fit_flat_cos(2, slice(1e-5, 1e-4), cbs=EarlyStoppingCallback(monitor="roc_auc"))
    shares, _ = learn.tta(dl=learn.dls.test_dl(pd.read_csv("data/table/test.csv")[["id"]]))
    pd.DataFrame(shares, columns=CLASSES).to_csv("submission.csv", index=False, float_format="%.2f")
