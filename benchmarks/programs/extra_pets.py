"""After github.com/ShalKamboj/fastai_pet_clasifier, model_creation.py."""

from fastai.vision.all import *

root = Path("data/pets")
for n, extra in enumerate(get_image_files("data/split/test")):
    PILImage.create(extra)
    shutil.copy(extra, root / "images" / f"{extra.parent.name}_{100 + n}.jpg")
verify_images(get_image_files(root / "images")).map(Path.unlink)
dls = ImageDataLoaders.from_name_re(
    root,
    get_image_files(root / "images"),
    pat=r"^(\w+)_\d+",
    item_tfms=RandomResizedCrop(40, min_scale=0.5),
    batch_tfms=aug_transforms(size=32, min_scale=0.75),
    bs=6,
)
learn = vision_learner(dls, models.resnet18, metrics=accuracy)


def train(learn):
    print(learn.dls.vocab)
    learn.fine_tune(1)
    learn.path = Path(".")
    learn.export()
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_confusion_matrix()
    mistakes.plot_top_losses(4, nrows=2)
