"""After a Kaggle notebook for the Planet data set that builds its DataBlock from columns."""

from fastai.vision.all import *


def columns_of(table):
    return "data/table/train/" + table.id + ".jpg", table.tags.str.split()


class OwnFlatLoss(BaseLoss):
    def __init__(self, *args, axis=-1, floatify=True, thresh=0.5, **kwargs):
        super().__init__(nn.BCEWithLogitsLoss, *args, axis=axis, floatify=floatify, is_2d=False, **kwargs)
        self.thresh = thresh

    def activation(self, logits):
        return logits.sigmoid()

    def decodes(self, chances):
        return chances > self.thresh


tiles = DataBlock.from_columns(
    blocks=(ImageBlock, MultiCategoryBlock), get_items=columns_of, splitter=RandomSplitter(), item_tfms=Resize(32)
)
dls = tiles.dataloaders(pd.read_csv("data/table/train.csv"), bs=6)
dls.show_batch()
print([part.shape for part in dls.one_batch()])
learn = cnn_learner(dls, resnet18, pretrained=True, metrics=[accuracy_multi])
learn.loss_func = OwnFlatLoss()


def train(learn):
    learn.lr_find(num_it=12)
    learn = learn.to_fp16()
    learn.fit_one_cycle(1, slice(1e-2))
    learn.save("head")
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(1e-6, 2e-3))
