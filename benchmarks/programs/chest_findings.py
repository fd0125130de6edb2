"""After a script on GitHub that trains a wrapped network on chest X-rays, with fastai's plain DataLoader."""

import timm
from fastai.vision.all import *
from torch.utils.data import Dataset, Subset


class Scans(Dataset):
    def __init__(self, table):
        self.table = table

    def __len__(self):
        return len(self.table)

    def __getitem__(self, index):
        row = self.table.iloc[index]
        photo = Image.open(f"data/table/train/{row.file}").resize((32, 32))
        return image2tensor(photo) / 255, torch.tensor([row.cross, row.colour == "red"], dtype=torch.float32)


class Wrapped(nn.Module):
    def __init__(self, inner):
        super().__init__()
        self.inner = inner

    def forward(self, images):
        return self.inner(images)


scans = Scans(pd.read_csv("data/table/train.csv"))
kept, held = TrainTestSplitter(test_size=0.5, random_state=42)(scans)
dls = DataLoaders(*(DataLoader(Subset(scans, rows), batch_size=6, drop_last=True) for rows in (kept, held)))
dls.c = 2
learn = Learner(
    dls, Wrapped(timm.create_model("convnext_atto", num_classes=2)), loss_func=nn.BCEWithLogitsLoss()
).to_fp16()
learn.metrics = [RocAucMulti(average=None), APScoreMulti(average=None)]


def train(learn):
    stop = EarlyStoppingCallback(monitor="valid_loss", min_delta=0.001, patience=3)
    learn.fit(lr=1e-5, n_epoch=2, cbs=[SaveModelCallback(fname="best"), stop])
