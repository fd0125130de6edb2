"""After github.com/aorursy/KT_dataset_py, saikr0_simpson-dataset-with-fastai2.py."""

from fastai.vision.all import *

characters = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_items=partial(get_image_files, recurse=true),
    splitter=RandomSplitter(seed=42),
    get_y=parent_label,
    item_tfms=Resize(32),
)
dls = characters.dataloaders(Path("data/shapes"), bs=6)
dls.valid.show_batch(max_n=4, nrows=2)
learn = cnn_learner(dls, resnet18, metrics=accuracy, opt_func=Adam, model_dir=os.path.abspath("weights"))


def train(learn):
    learn.fine_tune(1)
    ClassificationInterpretation.from_learner(learn).plot_confusion_matrix(figsize=(4, 4), dpi=80)
    learn.unfreeze()
    learn.lr_find(num_it=20)
    learn.fit_one_cycle(2, lr_max=1e-5)
