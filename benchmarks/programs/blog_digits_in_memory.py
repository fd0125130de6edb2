"""After github.com/gurtaj1/blog, _posts/2023-10-01-b-mnist-with-fastais-vision-learner.md."""

from fastai.vision.all import *

table = pd.read_csv("data/digits/pixels.csv")


def loader_of(rows):
    pixels = torch.tensor(rows.iloc[:, 1:].values / 255).float()
    images = [row.view(32, 32).expand(3, -1, -1) for row in pixels]
    return DataLoader(list(zip(images, torch.tensor(rows["label"].values), strict=True)), batch_size=6)


dls = DataLoaders(loader_of(table[:18]), loader_of(table[18:]))
learn = vision_learner(dls, resnet18, metrics=accuracy, n_out=2, normalize=False, loss_func=F.cross_entropy)


def train(learn):
    learn.fine_tune(1)
    outputs, _ = learn.get_preds(dl=loader_of(table[:4].assign(label=0)))
    pd.DataFrame({"Label": outputs.argmax(dim=1).numpy()}).to_csv("submission.csv", index=False)
