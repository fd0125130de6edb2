"""After github.com/MisterTea/nes-ai, nes/ai/imitation_learning.py."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv").set_index("id")


def buttons_of(frame):
    row = table.loc[Path(frame).stem]
    return json.dumps([bool(row.cross), bool(row.disc)])


root = "data/table/train"
frames = [frame for frame in get_image_files(root) if frame.stem not in ("p0", "p3", "p6", "p9")]
counts = Counter(map(buttons_of, frames))
repeats = {buttons: math.lcm(*counts.values()) // count for buttons, count in counts.items()}
balanced = [frame for frame in frames for _ in range(repeats[buttons_of(frame)])]
dls = ImageDataLoaders.from_name_func(root, balanced, valid_pct=0.2, label_func=buttons_of, item_tfms=Resize(32), bs=6)
watchers = [
    SaveModelCallback(monitor="error_rate", fname="best", with_opt=True),
    EarlyStoppingCallback(monitor="error_rate", comp=None, min_delta=0.0, patience=10, reset_on_fit=True),
]
learn = vision_learner(dls, "mobilenetv3_small_100", metrics=error_rate, cbs=watchers)
shutil.rmtree("results", ignore_errors=True)
learn.path = Path("results")


def train(learn):
    learn.fine_tune(2, freeze_epochs=2)
    print(learn.path, learn.dls.vocab)
    learn.save("last")
