"""After github.com/jmtzt/FastAI-CrossValidation, Train_Script.py."""

from fastai.vision.all import *
from sklearn.metrics import accuracy_score
from sklearn.model_selection import StratifiedKFold

per_batch = [
    IntToFloatTensor(),
    *aug_transforms(size=32, max_warp=0, min_scale=0.75),
    Normalize.from_stats(*imagenet_stats),
]
per_item = [ToTensor(), Resize(40)]
known, unseen = get_image_files("data/split/train"), get_image_files("data/split/test")


def three_parts(held_out):
    parts = [*IndexSplitter(held_out)(known), L(range(len(known), len(known) + len(unseen)))]
    return Datasets(known + unseen, tfms=[[PILImage.create], [parent_label, Categorize]], splits=parts)


random.shuffle(known)
draft = three_parts(list(range(len(known) - len(known) // 5, len(known))))
labels = L(part[place][1] for part in (draft.train, draft.valid) for place in range(len(part)))
random.shuffle(known)
_, held_out = next(StratifiedKFold(n_splits=3, shuffle=True).split(np.array(known), labels))
dls = three_parts(held_out).dataloaders(bs=6, after_item=per_item, after_batch=per_batch)
learn = cnn_learner(
    dls, resnet18, pretrained=True, normalize=True, opt_func=Adam, metrics=accuracy, loss_func=CrossEntropyLossFlat()
).to_fp16()


def train(learn):
    learn.fine_tune(1, base_lr=3e-3, freeze_epochs=2)
    print(learn.validate()[1])
    chances, truth = learn.get_preds(ds_idx=2)
    np.save("folds.npy", torch.stack([chances]))
    print(accuracy_score(chances.argmax(1), truth))
