"""After github.com/huangyingw/fastai_fastai, nbs/22_tutorial.imagenette.py."""

from fastai.vision.all import *
from torch.distributions.beta import Beta

NAMES = {"cross": "plus sign", "disc": "ball", "square": "frame"}


def name_of(folder):
    return NAMES[folder]


def torch_adamw(groups, **settings):
    return OptimWrapper(groups, torch.optim.AdamW, **settings)


class Blend(Callback):
    run_valid = False

    def __init__(self, alpha=0.4):
        self.shares = Beta(tensor(alpha), tensor(alpha))

    def before_batch(self):
        count = len(self.y)
        self.share = self.shares.sample((count,)).to(self.x.device)
        partners = torch.randperm(count).to(self.x.device)
        self.other_y, own = self.y[partners], self.share.view(-1, 1, 1, 1)
        self.learn.xb = (own * self.x + (1 - own) * self.x[partners],)

    def after_loss(self):
        with NoneReduce(self.loss_func) as each:
            losses = self.share * each(self.pred, self.y) + (1 - self.share) * each(self.pred, self.other_y)
        self.learn.loss = losses.mean()


photos = get_image_files("data/split", folders=["train", "valid"])
steps = [[PILImage.create], [parent_label, name_of, Categorize]]
sets = Datasets(photos, steps, splits=GrandparentSplitter(valid_name="valid")(photos))
dls = sets.dataloaders(
    after_item=[ToTensor, RandomResizedCrop(32, min_scale=0.35)],
    after_batch=[IntToFloatTensor, Normalize.from_stats(*imagenet_stats)],
    bs=6,
    num_workers=0,
)
dls.show_batch()
learn = Learner(
    dls,
    xresnet18(),
    lr=1e-2,
    metrics=accuracy,
    loss_func=LabelSmoothingCrossEntropy(),
    cbs=Blend(),
    opt_func=partial(torch_adamw, weight_decay=0.01, eps=1e-3),
)


def train(learn):
    learn.lr_find(num_it=20)
    learn.fit_one_cycle(2, 5e-3)
