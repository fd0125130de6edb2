"""After github.com/muellerzr/Practical-Deep-Learning-for-Coders-2.0, Computer Vision/04_ImageWoof.ipynb."""

from fastai.vision.all import *

NAMES = {"cross": "Plus sign", "disc": "Full circle", "square": "Empty box"}


class MaxBlurPool(nn.Module):
    """Stands in for kornia's layer."""

    def forward(self, x):
        taps = x.new_tensor([1.0, 2.0, 1.0]) / 4
        blur = torch.outer(taps, taps).expand(x.shape[1], 1, 3, 3)
        return F.conv2d(F.max_pool2d(x, 2, stride=1), blur, stride=2, padding=1, groups=x.shape[1])


def name_of(folder):
    return NAMES[folder]


def blur_pools(module):
    for name, child in module.named_children():
        setattr(module, name, MaxBlurPool() if isinstance(child, nn.MaxPool2d) else blur_pools(child))
    return module


def looking_ahead(parameters, lr=defaults.lr):
    return Lookahead(RAdam(parameters, lr=lr))


photos = get_image_files("data/split")
sets = Datasets(
    photos, [[PILImage.create], [parent_label, name_of, Categorize()]], splits=GrandparentSplitter()(photos)
)
dls = sets.dataloaders(
    after_item=[ToTensor(), Resize(32)],
    after_batch=[
        FlipItem(),
        RandomResizedCrop(32, min_scale=0.35),
        IntToFloatTensor(),
        Normalize.from_stats(*imagenet_stats),
    ],
    bs=6,
)
dls.show_batch()
net = blur_pools(xresnet18(pretrained=False, act_cls=Mish, sa=True, n_out=10))
learn = Learner(
    dls, net, loss_func=LabelSmoothingCrossEntropy(), metrics=[top_k_accuracy, accuracy], opt_func=looking_ahead
)


def train(learn):
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(2, 4e-3)
