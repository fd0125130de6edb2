"""After a Colab script on GitHub that predicts steering, throttle and brake in Assetto Corsa."""

from fastai.vision.all import *

table = pd.read_csv("data/table/train.csv")
table = table.assign(steer=table.score / 50 - 1, throttle=table.fold / 3, brake=table.disc * 0.5)
gentle = aug_transforms(
    size=32, do_flip=False, max_rotate=0, max_warp=0, max_lighting=0.2, min_scale=0.75, p_lighting=0.5
)
dls = DataBlock(
    blocks=(ImageBlock, RegressionBlock(n_out=3)),
    get_x=ColReader("file", pref="data/table/train/"),
    get_y=ColReader(["steer", "throttle", "brake"]),
    splitter=RandomSplitter(valid_pct=0.2, seed=42),
    item_tfms=Resize(40),
    batch_tfms=[*gentle, Normalize.from_stats(*imagenet_stats)],
).dataloaders(table, bs=6)
dls.show_batch(max_n=4, nrows=1)
learn = vision_learner(dls, resnet18, n_out=3, loss_func=MSELossFlat(), metrics=[mae]).to_fp16()


def train(learn):
    found = learn.lr_find(num_it=20)
    learn.fine_tune(epochs=1, freeze_epochs=2, base_lr=found.valley)
    learn.recorder.plot_loss()
    guesses, truths = learn.get_preds()
    print(F.mse_loss(guesses, truths, reduction="none").mean(dim=1).argsort(descending=True))
    for name in np.random.choice(table.file, size=2, replace=False):
        print(learn.predict(PILImage.create(f"data/table/train/{name}"))[0])
    guesses, truths = learn.get_preds()
    print((guesses - truths).abs().mean(0))
    learn.export("driver.pkl")
    learn.save("driver")
    print(load_learner("driver.pkl").predict(PILImage.create("data/table/train/p0.jpg")))
