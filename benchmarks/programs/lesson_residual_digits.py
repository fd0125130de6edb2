"""After github.com/huangyingw/fastai_fastai, dev_nbs/course/lesson7-resnet-mnist.py."""

from fastai.vision.all import *


class Residual(Module):
    def __init__(self, width):
        self.first, self.second = ConvLayer(width, width), ConvLayer(width, width)

    def forward(self, x):
        return x + self.second(self.first(x))


def stage(width_in, width_out):
    return nn.Sequential(ConvLayer(width_in, width_out, stride=2), Residual(width_out))


photos = get_image_files("data/digits")
halves = GrandparentSplitter(train_name="train", valid_name="valid")(photos)
sets = Datasets(photos, tfms=[[PILImageBW.create], [parent_label, Categorize]], splits=halves)
show_at(sets.train, 0)
jitter = [ToTensor(), CropPad(size=38, pad_mode=PadMode.Zeros), RandomCrop(size=32)]
dls = sets.dataloaders(bs=6, after_item=jitter, after_batch=[IntToFloatTensor, Normalize()])
dls.show_batch(figsize=(4, 4))
print([part.shape for part in dls.one_batch()])
net = nn.Sequential(stage(1, 4), stage(4, 8), stage(8, 16), stage(16, 8), ConvLayer(8, 2, stride=2), Flatten())
learn = Learner(dls, net, loss_func=nn.CrossEntropyLoss(), metrics=accuracy)


def train(learn):
    learn.lr_find(end_lr=100, num_it=12)
    learn.fit_one_cycle(2, lr_max=0.05)
    print(learn.summary())
