"""After github.com/huangyingw/fastai_fastai, dev_nbs/course/lesson3-planet.py."""

from fastai.vision.all import *


def changes(side):
    from_above = aug_transforms(flip_vert=True, max_lighting=0.1, max_zoom=1.05, max_warp=0.0, size=side)
    return [*from_above, Normalize.from_stats(*imagenet_stats)]


root = Path("tiles")  # the original's tiles are all of one size
for part in ("train", "test"):
    (root / part).mkdir(parents=True)
    for file in get_image_files(f"data/table/{part}"):
        Image.open(file).resize((48, 48)).save(root / part / file.name)

table = pd.read_csv("data/table/train.csv")[["id", "tags"]]
block = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock),
    get_x=ColReader(0, pref=f"{root}/train/", suff=".jpg"),
    get_y=ColReader(1, label_delim=" "),
    splitter=RandomSplitter(seed=42),
    batch_tfms=changes(32),
)
dls = block.dataloaders(table, bs=6, path=root)
dls.show_batch(max_n=4, figsize=(6, 4))
scores = [partial(accuracy_multi, thresh=0.2), FBetaMulti(2, thresh=0.2, average="samples")]
learn = cnn_learner(dls, resnet18, metrics=scores)


def train(learn):
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(0.01))
    learn.save("small-head")
    learn.unfreeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(1e-5, 2e-3))
    learn.save("small-all")

    np.random.seed(42)
    learn.dls = block.dataloaders(table, bs=6, path=root, batch_tfms=changes(48))
    learn.freeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, slice(5e-3))
    learn.save("large-head")
    learn.unfreeze()
    learn.fit_one_cycle(1, slice(1e-5, 1e-3))
    learn.recorder.plot_loss()
    learn.save("large-all")

    unlabelled = get_image_files(root / "test")
    shares, _ = learn.get_preds(dl=learn.dls.test_dl(unlabelled, rm_type_tfms=1, bs=6))
    tags = [" ".join(np.array(learn.dls.vocab)[row > 0.2]) for row in shares.numpy()]
    pd.DataFrame({"id": [file.stem for file in unlabelled], "tags": tags}).to_csv("submission.csv", index=False)
