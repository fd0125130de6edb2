"""After github.com/adap/flower, examples/quickstart-fastai/client.py."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder("data/digits", valid_pct=0.5, train="train", valid="valid", num_workers=0, bs=6)
learn = vision_learner(dls, squeezenet1_1, metrics=error_rate, pretrained=False)


def send(model):
    return [value.cpu().numpy() for value in model.state_dict().values()]


def receive(model, arrays):
    named = zip(model.state_dict(), arrays, strict=True)
    model.load_state_dict({name: torch.tensor(array) for name, array in named}, strict=True)


def train(learn):
    receive(learn.model, send(learn.model))
    learn.fit(1)
    update, n_batches = send(learn.model), len(learn.dls.train)
    receive(learn.model, update)
    loss, wrong = learn.validate()
    print(n_batches, loss, len(learn.dls.valid), 1 - wrong)
