"""After github.com/habakir/Deep-Learning-Image-Classifier, fastai_train.py."""

from fastai.vision.all import *

photos = []
for sign in ("cross", "disc", "square"):
    folder = os.path.join("data/shapes", sign)
    photos += [os.path.join(folder, name) for name in os.listdir(folder)]
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=lambda _: photos,
    get_y=parent_label,
    splitter=RandomSplitter(0.2, seed=42),
    item_tfms=[Resize(32, method="squish")],
)
learn = vision_learner(block.dataloaders("", bs=6, num_workers=0), resnet18, metrics=error_rate)


def train(learn):
    learn.fine_tune(1)
    learn.show_results(max_n=2)
    for photo in photos[:3]:
        print(photo, learn.predict(photo)[0])
