"""After github.com/gutofranz/Colab_FastAI_Flow, colab_fastai_flow.py."""

from fastai.vision.all import *

root = "data/shapes"
split = RandomSplitter(valid_pct=0.2, seed=40)
split(get_image_files(root))
dls = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=split,
    get_y=parent_label,
    item_tfms=[Resize(40, method="crop")],
    batch_tfms=[*aug_transforms(size=32), Normalize.from_stats(*imagenet_stats)],
).dataloaders(root, bs=6)
dls.show_batch(max_n=2)

usual_recorder, defaults.callbacks[1] = defaults.callbacks[1], Recorder(train_metrics=True)
watchers = [ShowGraphCallback, ActivationStats(with_hist=True), SaveModelCallback]
learn = cnn_learner(dls, models.vgg11_bn, pretrained=False, metrics=(error_rate, accuracy), cbs=watchers)
defaults.callbacks[1] = usual_recorder  # for the programs that run next


def train(learn):
    learn.fit_one_cycle(2, 1e-2)
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_confusion_matrix()
    mistakes.plot_top_losses(4, nrows=2, figsize=(5, 3))
