"""After github.com/dnth/dnth.github.io, content/portfolio/pytorch_at_the_edge_timm_torchscript_flutter/index.md."""

from fastai.vision.all import *

dls = ImageDataLoaders.from_folder(
    Path("data/shapes"),
    seed=316,
    valid_pct=0.2,
    bs=6,
    item_tfms=[Resize((32, 32))],
    batch_tfms=aug_transforms(min_scale=0.75),
)
dls.train.show_batch(max_n=4, nrows=2)
learn = vision_learner(dls, "mobilenetv3_small_100", metrics=accuracy).to_fp16()


def train(learn):
    learn.lr_find(num_it=20)
    learn.fine_tune(1, base_lr=1e-2, cbs=[ShowGraphCallback()])
    learn.export("../../paddy.pkl")
    traced = torch.jit.trace(learn.model.cpu().eval(), torch.rand(1, 3, 32, 32))
    traced._save_for_lite_interpreter("paddy.pt")
