"""After a script on GitHub that puts a head on a ShuffleNet, for moles."""

from fastai.vision.all import *
from torchvision.models import shufflenet_v2_x0_5

dls = ImageDataLoaders.from_folder("data/pair", batch_tfms=aug_transforms(), item_tfms=Resize(32), bs=6)
layers = list(shufflenet_v2_x0_5().children())
last_pool = max(place for place, layer in enumerate(layers) if has_pool_type(layer))
body = nn.Sequential(*layers[:last_pool])
model = nn.Sequential(body, create_head(num_features_model(body), dls.c))
apply_init(model[1], nn.init.kaiming_normal_)
learn = Learner(dls, model, splitter=default_split, metrics=[accuracy, F1Score(), Precision(), Recall()])


def train(learn):
    learn.fine_tune(1)
    learn.save("moles")
