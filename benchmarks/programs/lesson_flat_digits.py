"""After github.com/huangyingw/fastai_fastai, dev_nbs/course/lesson5-sgd-mnist.py."""

from fastai.basics import *
from fastai.callback.all import *
from torch.utils.data import TensorDataset


class TwoLayers(Module):
    def __init__(self):
        self.hidden, self.out = nn.Linear(32 * 32, 12), nn.Linear(12, 2)

    def forward(self, rows):
        return self.out(F.relu(self.hidden(rows)))


table = pd.read_csv("data/digits/pixels.csv").to_numpy()
pixels, digits = torch.tensor(table[:, 1:] / 255).float(), torch.tensor(table[:, 0])
dls = DataLoaders(
    TfmdDL(TensorDataset(pixels[:18], digits[:18]), bs=6, shuffle=True),
    TfmdDL(TensorDataset(pixels[18:], digits[18:]), bs=12),
)
dls.one_batch()
learn = Learner(dls, TwoLayers(), loss_func=nn.CrossEntropyLoss(), metrics=accuracy)


def train(learn):
    learn.lr_find(num_it=20)
    learn.fit_one_cycle(1, 1e-2)
    learn.recorder.plot_sched()
    learn.recorder.plot_loss()
