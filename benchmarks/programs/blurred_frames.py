"""After a script on GitHub that finds blurred frames, starting from another model."""

from fastai.vision.all import *
from sklearn.metrics import f1_score

table = pd.read_csv("data/table/train.csv")
table["path"] = [str(Path("data/table/train", name).resolve()) for name in table.file]
dls = ImageDataLoaders.from_df(
    table,
    path="/",
    fn_col="path",
    label_col="colour",
    valid_col="is_valid",
    item_tfms=Resize(32),
    batch_tfms=[*aug_transforms(), Normalize.from_stats(*imagenet_stats)],
    bs=6,
)
earlier = vision_learner(dls, resnet18, n_out=3, path=".").model.state_dict()
weights = CrossEntropyLossFlat(weight=tensor([2.5, 0.6]).to(dls.device))
learn = vision_learner(dls, resnet18, metrics=[error_rate, accuracy], path=".", loss_func=weights)
own = learn.model.state_dict()
learn.model.load_state_dict({name: one for name, one in earlier.items() if one.shape == own[name].shape}, strict=False)


def train(learn):
    learn.fit_one_cycle(1)
    learn.unfreeze()
    learn.fit_one_cycle(1, lr_max=slice(3e-5, 3e-4))
    learn.save("frames")
    held = table[table.is_valid].copy()
    held["blue"] = learn.get_preds(dl=learn.dls.test_dl(held.path.tolist()))[0][:, 0].numpy()
    cuts = np.unique(held.blue)
    print(cuts[np.argmax([f1_score(held.colour == "blue", held.blue >= cut) for cut in cuts])])
    held.to_csv("frames.csv", index=False)
