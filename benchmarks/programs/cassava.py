"""After a Kaggle notebook for Cassava Leaf Disease."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
table["path"] = table.file.map(lambda name: Path("data/table/train") / name)
table = table[["label", "path"]].sample(frac=1).reset_index(drop=True)
dls = ImageDataLoaders.from_df(
    table,
    valid_pct=0.2,
    seed=999,
    label_col=0,
    fn_col=1,
    bs=6,
    item_tfms=RandomResizedCrop(40, min_scale=0.75, ratio=(1.0, 1.0)),
    batch_tfms=[*aug_transforms(size=32, max_warp=0), Normalize.from_stats(*imagenet_stats)],
)
learn = cnn_learner(dls, resnet18, loss_func=LabelSmoothingCrossEntropy(), metrics=[accuracy]).to_fp16()


def train(learn):
    learn.lr_find(num_it=12)
    learn.fine_tune(1, base_lr=1e-2)
    learn.recorder.plot_loss()
    learn = learn.to_fp32()
    learn.export()
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix()
