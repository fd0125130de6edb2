"""After github.com/huangyingw/fastai_fastai, nbs/61_tutorial.medical_imaging.py."""

from fastai.vision.all import *


class PILScan(PILBase):
    """Stands in for fastai's PILDicom, which needs pydicom. It too makes an image from a file's pixel array."""

    _open_args, _tensor_cls, _show_args = {}, TensorImageBW, {"cmap": "gray"}

    @classmethod
    def create(cls, fn, mode=None):
        return cls(Image.fromarray(np.load(fn)[0]))


root = Path("data/table")
table = pd.read_csv(root / "train.csv")
table["scan"] = "arrays/" + table["id"] + ".npy"
scans = DataBlock(
    blocks=(ImageBlock(cls=PILScan), CategoryBlock),
    get_x=lambda row: root / row[0],
    get_y=lambda row: row[1],
    batch_tfms=aug_transforms(size=32),
)
dls = scans.dataloaders(table[["scan", "colour"]].values, bs=6)
dls.show_batch(max_n=4)
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.lr_find(num_it=20)
    learn.fit_one_cycle(1)
    learn.predict(root / "arrays/p4.npy")
    learn.tta(use_max=True)
    learn.show_results(max_n=4)
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.top_losses()
    mistakes.plot_confusion_matrix(figsize=(4, 4))
    counts = mistakes.confusion_matrix()
    print(counts.diagonal() / counts.sum(1), counts.diagonal() / counts.sum(0))
