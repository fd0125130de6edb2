"""After a Kaggle notebook for SIIM-ISIC Melanoma that reads DICOM files through its own image class."""

from fastai.vision.all import *


class TensorScan(TensorImage):
    _show_args = {"cmap": "gray"}


class Scan(PILBase):
    _open_args, _tensor_cls, _show_args = {}, TensorScan, TensorScan._show_args

    @classmethod
    def create(cls, file, mode=None):
        picture = Image.fromarray(np.array(Image.open(file)))
        picture.load()
        picture = picture._new(picture.im)
        return cls(picture.convert(mode) if mode else picture)


table = pd.read_csv("data/table/train.csv")
table["target"] = (table.colour == "red").astype(int)
dls = DataBlock(
    blocks=(ImageBlock(cls=Scan), CategoryBlock),
    get_x=lambda row: Path("data/table/train") / f"{row.iloc[0]}.jpg",
    splitter=RandomSplitter(),
    item_tfms=Resize(32),
    get_y=ColReader("target"),
    batch_tfms=aug_transforms(flip_vert=True, max_lighting=0.1, max_zoom=1.05, max_warp=0.0),
).dataloaders(table.sample(24), bs=6)
dls.show_batch(max_n=4, nrows=2, ncols=2)
net = xresnet18_deeper(n_out=dls.c)
set_seed(77)
learn = Learner(
    dls,
    net,
    opt_func=ranger,
    loss_func=LabelSmoothingCrossEntropy(),
    metrics=[accuracy, RocAucBinary()],
    cbs=ShowGraphCallback(),
)


def train(learn):
    learn.freeze()
    learn.fit_one_cycle(1, 5e-2)
    learn.save("first")
    learn.unfreeze()
    learn.fit_flat_cos(2, slice(1e-6, 1e-4))
    learn.save("second")
    Interpretation.from_learner(learn).plot_top_losses(4)
    learn.load("second")
    chances = [float(learn.predict(file)[2][1]) for file in get_image_files("data/table/test")]
    pd.DataFrame({"target": chances}).to_csv("submission.csv", index=False)
