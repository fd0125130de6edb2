"""After github.com/Anand21K/Monitoring-Of--Deforestation, deforestation_model_trainingscript.py."""

from fastai.vision.all import *

from_above = aug_transforms(flip_vert=True, max_lighting=0.1, max_zoom=1.05, max_warp=0.0)
tiles = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock),
    splitter=RandomSplitter(seed=42),
    get_x=ColReader(0, pref="data/table/train/", suff=".jpg"),
    get_y=ColReader(4, label_delim=" "),
    item_tfms=Resize(32),
    batch_tfms=[*from_above, Normalize.from_stats(*imagenet_stats)],
)
dls = tiles.dataloaders(pd.read_csv("data/table/train.csv"), bs=8)
dls.show_batch(max_n=2)
scores = [partial(accuracy_multi, thresh=0.2), FBetaMulti(beta=2, average="samples", thresh=0.2)]
learn = cnn_learner(dls, resnet18, metrics=scores, cbs=[MixUp]).to_fp16()


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(1, base_lr=2e-2, freeze_epochs=2)
    learn.save("tiles")
    learn.show_results(max_n=2)
    learn.export()
