"""After github.com/huangyingw/fastai_fastai, dev_nbs/course/lesson2-download.py."""

from fastai.vision.all import *

root = Path("data/shapes")
for folder in root.ls():
    verify_images(get_image_files(folder)).map(Path.unlink)
np.random.seed(42)
dls = ImageDataLoaders.from_folder(
    root,
    train=".",
    valid_pct=0.2,
    item_tfms=RandomResizedCrop(40, min_scale=0.75),
    bs=6,
    batch_tfms=[*aug_transforms(size=32, max_warp=0), Normalize.from_stats(*imagenet_stats)],
)
dls.show_batch(nrows=2, figsize=(4, 4))
learn = cnn_learner(dls, resnet18, metrics=error_rate)


def train(learn):
    learn.fit_one_cycle(1)
    learn.save("head")
    learn.unfreeze()
    learn.lr_find(num_it=20)
    learn.load("head")
    learn.fit_one_cycle(1, lr_max=slice(3e-5, 3e-4))
    learn.save("whole")
    learn.load("whole")
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix()
    learn.export()
    return load_learner(root / "export.pkl").predict(root / "disc/1.jpg")
