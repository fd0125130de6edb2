"""After a script on GitHub that predicts word vectors for Kaggle's Plant Pathology."""

import timm
from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
table = (
    pd.concat([table, table.query("label == 'disc' and fold != 0")])
    .sample(frac=1.0, random_state=2)
    .reset_index(drop=True)
)
block = DataBlock(
    blocks=(ImageBlock, RegressionBlock(n_out=3)),
    getters=[ColReader("id", pref=Path("data/table/train"), suff=".jpg"), ColReader(["cross", "disc", "square"])],
    splitter=IndexSplitter(table.loc[table.fold == 0].index),
    item_tfms=RandomResizedCrop(32, min_scale=0.75, ratio=(1.0, 1.0)),
    batch_tfms=aug_transforms(size=32, max_rotate=30.0, min_scale=0.75, flip_vert=True),
)


def cosine_loss(outputs, vectors):
    return 1 - F.cosine_similarity(outputs, vectors).mean()


dls = block.dataloaders(table, bs=6)
body = nn.Sequential(*list(timm.create_model("test_efficientnet").children())[:-2])
model = nn.Sequential(body, create_head(num_features_model(body), dls.c))
learn = Learner(dls, model, cbs=MixUp(), opt_func=partial(Lamb), loss_func=cosine_loss).to_fp16()


def train(learn):
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, 3e-3)
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(1e-6, 1e-4))
    learn.save("vectors")
    print(learn.get_preds(dl=dls.test_dl(table.head(4)))[0].argmax(dim=1))
