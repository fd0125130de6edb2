"""After github.com/huangyingw/fastai_fastai, nbs/24_tutorial.siamese.py."""

from fastai.vision.all import *
from plum import dispatch


def kind_of(file):
    return file.stem.rpartition("_")[0]


class Pair(fastuple):
    def show(self, ctx=None, **kwargs):
        left, right, *title = self
        if not isinstance(left, Tensor):
            left, right = (image2tensor(photo.resize((32, 32))) for photo in (left, right))
        return show_image(torch.cat([left, right], dim=2), title=title[0] if title else "?", ctx=ctx, **kwargs)


class DrawPartner(Transform):
    def __init__(self, photos, halves):
        self.pools = [groupby(photos[half], kind_of) for half in halves]
        self.fixed = {file: self.draw(file, 1) for file in photos[halves[1]]}

    def draw(self, file, half):
        pool, kind, alike = self.pools[half], kind_of(file), random.random() < 0.5
        if not alike:
            kind = random.choice([other for other in pool if other != kind])
        return random.choice(pool[kind]), alike

    def encodes(self, file):
        partner, alike = self.fixed.get(file, self.draw(file, 0))
        return Pair(PILImage.create(file), PILImage.create(partner), int(alike))


class Twins(Module):
    def __init__(self, trunk, head):
        self.trunk, self.head = trunk, head

    def forward(self, left, right):
        return self.head(torch.cat([self.trunk(left), self.trunk(right)], dim=1))


def trunk_and_head(net):
    return [params(net.trunk), params(net.head)]


@dispatch
def show_results(x: Pair, y, samples, outs, ctxs=None, max_n=4, **kwargs):
    for n, axes in enumerate(get_grid(min(len(x[0]), max_n), ncols=2)):
        Pair(x[0][n], x[1][n], f"{x[2][n].item()} taken for {y[2][n].item()}").show(ctx=axes)


@patch
def compare(self: Learner, pair):
    answer = self.predict(pair)
    Pair(*pair, f"taken for {answer[0]}").show()
    return answer


photos = get_image_files("data/pets/images").sorted()
halves = RandomSplitter()(photos)
pairs = TfmdLists(photos, DrawPartner(photos, halves), splits=halves)
dls = pairs.dataloaders(
    bs=6, after_item=[Resize(32), ToTensor], after_batch=[IntToFloatTensor, Normalize.from_stats(*imagenet_stats)]
)
net = Twins(create_body(resnet18(weights="DEFAULT"), cut=-2), create_head(1024, 2, ps=0.5))
learn = Learner(dls, net, loss_func=CrossEntropyLossFlat(), splitter=trunk_and_head, metrics=accuracy)


def train(learn):
    learn.freeze()
    learn.lr_find(num_it=12)
    learn.fit_one_cycle(1, 3e-3)
    learn.unfreeze()
    learn.fit_one_cycle(1, slice(1e-6, 1e-4))
    learn.show_results()
    return learn.compare(Pair(PILImage.create(photos[0]), PILImage.create(photos[10])))
