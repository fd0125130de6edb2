"""After github.com/deep-diver/githubaction-tester, mnist.py."""

from fastai.vision.all import *

block = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock),
    get_items=get_image_files,
    get_y=parent_label,
    splitter=GrandparentSplitter(),
)
dls = block.dataloaders(Path("data/digits"), bs=6)
dls.show_batch(max_n=2, ncols=2, nrows=1)
plt.savefig("batch.png")
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(1)
    plt.figure()
    learn.recorder.plot_loss()
    plt.savefig("losses.png")
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix(figsize=(3, 3))
    plt.savefig("confusions.png")
