"""After github.com/OmaymaS/fastai_torch_models, fastai_training_job/train_job_image/train.py."""

from fastai.vision.all import *

settings = {"column": "tags", "side": 32, "method": "squish", "epochs": 2, "rate": 3e-3, "frozen": 1}
table = pd.read_csv("data/table/train.csv")
table["tags"] = table["tags"].str.replace(" ", ",")
tagged = DataBlock(
    blocks=(ImageBlock, MultiCategoryBlock),
    splitter=ColSplitter("is_valid"),
    get_x=ColReader("file", pref="data/table/train/", suff=""),
    get_y=ColReader(settings["column"], label_delim=","),
    item_tfms=Resize(settings["side"], method=settings["method"]),
    batch_tfms=aug_transforms(do_flip=False),
)
learn = cnn_learner(dls=tagged.dataloaders(table, bs=6), arch=resnet18, metrics=[accuracy_multi, F1ScoreMulti()])


def train(learn):
    keep_best = SaveModelCallback(monitor="accuracy_multi", fname="model", with_opt=True)
    learn.fine_tune(settings["epochs"], base_lr=settings["rate"], freeze_epochs=settings["frozen"], cbs=[keep_best])
    score = learn.recorder.metrics[0].value.item()
    Path("scores.json").write_text(json.dumps({"accuracy": score}))
    learn.version = "v1"
    learn.export(f"tagger_{learn.version}.pkl")
