"""After github.com/fastai/course22, clean/09-small-models-road-to-the-top-part-2.ipynb."""

from fastai.vision.all import *

set_seed(42)
dls = ImageDataLoaders.from_folder(
    "data/shapes",
    seed=42,
    valid_pct=0.2,
    bs=6,
    item_tfms=Resize((48, 36), method=ResizeMethod.Pad, pad_mode=PadMode.Zeros),
    batch_tfms=aug_transforms(size=(40, 32), min_scale=0.75),
)
learn = vision_learner(dls, "test_convnext", pretrained=False, metrics=error_rate).to_fp16()


def train(learn):
    learn.fine_tune(2, 0.01)
    print(error_rate(*learn.tta(dl=learn.dls.valid)))
    unlabelled = get_image_files("data/table/test").sorted()
    shares, _ = learn.tta(dl=learn.dls.test_dl(unlabelled))
    answers = pd.read_csv("data/table/test.csv")
    answers["label"] = np.array(learn.dls.vocab)[shares.argmax(dim=1)]
    answers.to_csv("submission.csv", index=False)
