"""After github.com/alexcu/fastai-primer, fastai-primer.ipynb."""

from fastai.vision.all import *
from fastai.vision.widgets import ImageClassifierCleaner

root, labels = Path("data/shapes"), ["square", "cross", "disc"]
for label in labels:
    show_images([load_image(file) for file in get_image_files(root, folders=label).shuffle()[:2]], suptitle=label)
dls = ImageDataLoaders.from_folder(root, vocab=labels, valid_pct=0.35, item_tfms=Resize(32), bs=6)
learn = cnn_learner(dls, resnet18, metrics=accuracy)


def train(learn):
    learn.fine_tune(1)
    print(f"{float(learn.metrics[0].value):.1%}")
    mistakes = ClassificationInterpretation.from_learner(learn)
    mistakes.plot_confusion_matrix()
    mistakes.plot_top_losses(4, figsize=(4, 4))
    print(dict(zip(dls.vocab, learn.predict("data/table/test/t0.jpg")[2], strict=True)))
    cleaner = ImageClassifierCleaner(learn, max_n=10)
    for n in cleaner.delete():
        cleaner.fns[n].unlink()
    for n, label in cleaner.change():
        shutil.move(cleaner.fns[n], root / label)
    saved = os.path.abspath("primer.pkl")
    learn.export(fname=saved)
    return load_learner(saved).predict("data/table/test/t1.jpg")
