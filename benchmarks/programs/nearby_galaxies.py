"""After github.com/jwuphysics/xSAGA, xsaga/cnn_train.py."""

from fastai.vision.all import *
from PIL import ImageFile
from sklearn.model_selection import KFold

ImageFile.LOAD_TRUNCATED_IMAGES = True
SKY_STATS = [np.array([0.15, 0.14, 0.14]), np.array([0.09, 0.08, 0.08])]


class Focal(CrossEntropyLossFlat):
    y_int = True

    def __init__(self, gamma=2, reduction="mean"):
        self.gamma, self.combine = gamma, reduction
        super().__init__(reduction="none", axis=-1)

    def __call__(self, scores, targets, **kwargs):
        entropy = super().__call__(scores, targets, **kwargs)
        weighted = entropy * (1 - (-entropy).exp()) ** self.gamma
        return weighted if self.combine == "none" else getattr(weighted, self.combine)()


table = pd.read_csv("data/table/train.csv").sample(frac=1, random_state=42).copy()
table["near"] = table.score < 50
_, fold = next(KFold(4).split(range(len(table))))
table["held_out"] = table.index.isin(fold)
block = DataBlock(
    blocks=(ImageBlock, CategoryBlock),
    get_x=ColReader(["id"], pref="data/table/train/", suff=".jpg"),
    get_y=ColReader("near"),
    splitter=ColSplitter("held_out"),
    item_tfms=[CropPad(32)],
    batch_tfms=[
        *aug_transforms(max_zoom=1.0, flip_vert=True, max_lighting=0.0, max_warp=0.0),
        Normalize.from_stats(*SKY_STATS),
    ],
)
dls = ImageDataLoaders.from_dblock(block, table, path=Path(), bs=6)
learn = Learner(dls, xresnet18(n_out=2, sa=True, act_cls=Mish), opt_func=ranger, loss_func=Focal(gamma=2))


def train(learn):
    learn.fit_one_cycle(2, 1e-2)
    torch.save(learn.model.state_dict(), "fold1.pth")
    chances, _ = learn.get_preds()
    held_out = learn.dls.valid.items.copy()
    held_out["chance_near"] = chances[:, 1]
    held_out.drop(columns="held_out").to_csv("folds.csv")
