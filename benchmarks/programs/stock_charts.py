"""After github.com/StephanAkkerman/chart-recognizer, src/model.py and data.py."""

import timm
from fastai.vision.all import *

charts = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(0.3, seed=42),
    get_y=parent_label,
    item_tfms=Resize(32),
    batch_tfms=[*aug_transforms(size=32, min_scale=0.75), Normalize.from_stats(*imagenet_stats)],
)
dls = charts.dataloaders(Path("data/pair"), bs=8, num_workers=0)
net = timm.create_model("efficientnet_b0", pretrained=True, num_classes=2)
learn = Learner(dls, net, metrics=[accuracy, F1Score(), Precision(), Recall()], loss_func=CrossEntropyLossFlat())


def train(learn):
    rate, _ = learn.lr_find(suggest_funcs=(valley, slide), num_it=30)
    learn.fine_tune(1, base_lr=rate, cbs=[SaveModelCallback(monitor="f1_score")])
    torch.save(net.state_dict(), "charts.pth")
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix()
    plt.show()
