"""After github.com/canonic-epicure/fastai_plain, fast_ai.py."""

from fastai.vision.all import *

set_seed(42, reproducible=True)
table = pd.read_csv("data/table/train.csv")
table["path"] = "data/table/train/" + table["file"]


def hold_out(fold):
    def split(rows):
        return rows.index[rows["fold"] != fold], rows.index[rows["fold"] == fold]

    return split


block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=ColReader("path"),
    get_y=ColReader("label"),
    splitter=hold_out(0),
    item_tfms=Resize(32, method=ResizeMethod.Pad, pad_mode=PadMode.Zeros),
    batch_tfms=[Normalize.from_stats(*imagenet_stats)],
)
dls = block.dataloaders(table, bs=6, num_workers=2, pin_memory=True, prefetch_factor=4)
learn = vision_learner(dls, "test_convnext", pretrained=False, metrics=[accuracy]).to_fp16()


def train(learn):
    learn.fit_one_cycle(2, lr_max=1e-3)
