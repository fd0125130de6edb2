"""After github.com/pujandave25/chexpert, models/densenet121.ipynb, util.py and cam.py."""

from unittest import mock

from fastai.vision.all import *

findings = ["cross", "disc", "square"]
table = pd.read_csv("data/table/train.csv")[["file", *findings]]
table[findings] = table[findings].map(lambda mark: mark or random.uniform(0, 0.001))
dls = ImageDataLoaders.from_df(
    df=table,
    path=Path("data/table"),
    folder="train",
    label_col=findings,
    y_block=MultiCategoryBlock(encoded=True, vocab=findings),
    item_tfms=Resize(32),
    batch_tfms=[Flip()],
    bs=6,
    val_bs=6,
)
dls.show_batch(max_n=2, figsize=(4, 2))
learn = cnn_learner(
    dls,
    densenet121,
    pretrained=False,
    path=Path("saves"),
    n_out=len(findings),
    loss_func=BCEWithLogitsLossFlat(),
    metrics=RocAucMulti(average="micro"),
)


def gather_rounded(metric, outputs, targets, learn=None):
    detach = to_detach if learn is None else learn.to_detach
    pair = detach(outputs), detach(targets)
    outputs, targets = flatten_check(*pair) if metric.flatten else pair
    metric.preds.append(outputs)
    metric.targs.append(targets.round())


def draw_heatmap(learn, place):
    model = learn.model.eval()
    photo, marks = learn.dls.valid_ds[place]
    (batch,) = first(learn.dls.test_dl([photo]))
    with hook_output(model[0]) as forward, hook_output(model[0], grad=True) as backward:
        logits = model(batch)
        learn.loss_func(logits, marks[None]).backward()
    weights = backward.stored[0][0].mean((1, 2), keepdim=True)
    axes = photo.show()
    axes.imshow((forward.stored[0] * weights).mean(0).relu(), alpha=0.6, extent=(0, 32, 32, 0))
    axes.set_title(f"{learn.dls.vocab[marks == 1]} {learn.dls.vocab[logits[0].sigmoid() >= 0.15]}")


def train(learn):
    name = f"{learn.arch.__name__}-findings"
    try:
        learn.load(name)
    except FileNotFoundError:
        helpers = [
            ShowGraphCallback(),
            SaveModelCallback(fname=name, with_opt=True),
            ReduceLROnPlateau(patience=2),
            CSVLogger(f"{name}.csv"),
            EarlyStoppingCallback(patience=5),
        ]
        # The original patches the class for good, which here would reach the programs that run next.
        with mock.patch.object(AccumMetric, "accum_values", gather_rounded):
            learn.fine_tune(cbs=helpers, base_lr=0.002, epochs=1, freeze_epochs=1)
    draw_heatmap(learn, random.randrange(len(learn.dls.valid_ds)))
