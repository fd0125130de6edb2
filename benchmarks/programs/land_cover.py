"""After a script on GitHub that gives several labels to satellite images of ten bands."""

from fastai.vision.all import *


def ten_bands(file):
    return TensorImage(torch.from_numpy(np.load(file)).float().repeat(10, 1, 1) / 255)


block = DataBlock(
    blocks=(TransformBlock(type_tfms=partial(ten_bands)), MultiCategoryBlock),
    splitter=ColSplitter("is_valid"),
    get_x=ColReader("id", pref="data/table/arrays/", suff=".npy"),
    get_y=ColReader("tags", label_delim=" "),
)
model = xresnet18(c_in=10, n_out=5)
init_cnn(model)
dls = block.dataloaders(pd.read_csv("data/table/train.csv"), bs=6)
learn = Learner(dls, model, metrics=partial(accuracy_multi, thresh=0.5)).to_fp16()


def train(learn):
    keep = SaveModelCallback(monitor="accuracy_multi", fname="0.05best")
    learn.fit_flat_cos(2, 1e-3, cbs=[CSVLogger(fname="0.05log.csv"), keep])
