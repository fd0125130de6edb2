"""After github.com/muellerzr/Practical-Deep-Learning-for-Coders-2.0, Computer Vision/03_Cross_Validation.ipynb."""

from fastai.vision.all import *
from sklearn.model_selection import StratifiedKFold

known, held_out = get_image_files("data/split/train"), get_image_files("data/split/valid")
random.shuffle(known)
_, fold = next(StratifiedKFold(n_splits=3, shuffle=True).split(np.array(known), known.map(parent_label)))
splits = [*IndexSplitter(fold)(known), L(range(len(known), len(known) + len(held_out)))]
sets = Datasets(known + held_out, tfms=[[PILImage.create], [parent_label, Categorize]], splits=splits)
dls = sets.dataloaders(
    bs=6,
    after_item=[ToTensor(), RandomResizedCrop(40, min_scale=0.75, ratio=(1.0, 1.0))],
    after_batch=[IntToFloatTensor(), *aug_transforms(size=32, max_warp=0), Normalize.from_stats(*imagenet_stats)],
)
learn = cnn_learner(dls, resnet18, pretrained=False, metrics=accuracy)


def train(learn):
    learn.fit_one_cycle(1)
    print(learn.validate()[1])
    print(accuracy(*learn.get_preds(ds_idx=2)))
