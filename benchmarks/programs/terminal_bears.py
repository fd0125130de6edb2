"""After github.com/mac-rick/learn_fastai, bearimgmodel.py."""

from fastai.vision.all import *

root = Path("data/shapes")
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=get_image_files,
    splitter=RandomSplitter(valid_pct=0.2, seed=42),
    get_y=parent_label,
    item_tfms=Resize(24),
).new(item_tfms=RandomResizedCrop(32, min_scale=0.5), batch_tfms=aug_transforms())
dls = block.dataloaders(root, num_workers=0, bs=6)
learn = vision_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    print(learn.validate()[1], learn.predict(PILImage.create(get_image_files(root)[0])))
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_confusion_matrix()
    plt.savefig("confusion.png")
    mistakes.plot_top_losses(2, nrows=1)
    plt.savefig("worst.png")
    worst = dls.valid.dataset
    for n in mistakes.top_losses(2)[1].tolist():
        print(worst.items[n].parent.name, learn.predict(worst[n][0])[0])
    learn.export()
    return load_learner("export.pkl").predict("data/table/test/t0.jpg")
