"""After a script on GitHub that steers a racing game with a ResNet and an LSTM."""

from fastai.vision.all import *


def frame_of(row):
    return Path("data/table/train") / row["file"]


def controls_of(row):
    return tensor([row["score"] / 100, row["cross"], row["disc"]])


block = DataBlock(
    blocks=(ImageBlock, RegressionBlock),
    get_x=frame_of,
    get_y=controls_of,
    splitter=RandomSplitter(valid_pct=0.2),
    item_tfms=Resize((48, 32)),
    batch_tfms=aug_transforms(max_rotate=20.0, max_zoom=1.2, max_lighting=0.4, max_warp=0.2),
)


class Driver(nn.Module):
    def __init__(self):
        super().__init__()
        self.eyes = resnet18(weights="IMAGENET1K_V1")
        self.eyes = nn.Sequential(*list(self.eyes.children())[:-1])
        self.memory = nn.LSTM(input_size=512, hidden_size=16, num_layers=2, batch_first=True)
        self.controls = nn.Linear(16, 3)

    def forward(self, frames):
        states, _ = self.memory(self.eyes(frames).view(len(frames), 1, -1))
        return self.controls(states[:, -1, :])


learn = Learner(
    block.dataloaders(pd.read_csv("data/table/train.csv"), bs=6), Driver(), loss_func=nn.MSELoss(), metrics=[rmse]
)


def train(learn):
    learn.unfreeze()
    learn.fit_one_cycle(2, slice(1e-5, 1e-3))
    learn.validate()
    learn.export("driver.pkl")
