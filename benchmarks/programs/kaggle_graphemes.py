"""After github.com/aorursy/new-nb-2, mnpinto_bengali-ai-fastai2-starter-lb0-9598.py."""

from fastai.vision.all import *
from sklearn.metrics import recall_score

TARGETS, WEIGHTS = ["label", "colour", "disc"], [2, 1, 1]


class Head(Module):
    def __init__(self, width, count, dropped=0.5):
        self.layers = nn.Sequential(
            AdaptiveConcatPool2d(),
            nn.ReLU(inplace=True),
            Flatten(),
            LinBnDrop(2 * width, 32, True, dropped, nn.ReLU(inplace=True)),
            LinBnDrop(32, count, True, dropped),
        )

    def forward(self, features):
        return self.layers(features)


class GraphemeNet(Module):
    def __init__(self, counts):
        trunk = nn.Sequential(*children_and_parameters(resnet18(weights="DEFAULT"))[:-2])
        stem = nn.Conv2d(3, 64, 7, stride=2, padding=3, bias=False)  # still says 3 channels, as the original's does
        stem.weight = nn.Parameter(trunk[0].weight.sum(1, keepdim=True))
        trunk[0] = stem
        width = trunk(torch.zeros(2, 1, 32, 32)).shape[1]
        self.trunk, self.heads = trunk, nn.ModuleList(Head(width, count) for count in counts)

    def forward(self, x):
        features = self.trunk(x)
        return [head(features) for head in self.heads]


class WeightedSum(Module):
    def __init__(self, loss=F.cross_entropy, weights=WEIGHTS):
        self.loss, self.weights = loss, weights

    def forward(self, outputs, *targets):
        parts = zip(self.weights, outputs, targets, strict=True)
        return sum(weight * self.loss(logits, target) for weight, logits, target in parts)


class HeadRecall(Metric):
    def __init__(self, head):
        self.head = head

    def reset(self):
        self.guesses, self.truths = [], []

    def accumulate(self, learn):
        guess, truth = flatten_check(to_detach(learn.pred[self.head].argmax(dim=-1)), to_detach(learn.y[self.head]))
        self.guesses.append(guess)
        self.truths.append(truth)

    @property
    def value(self):
        if self.guesses:
            return recall_score(torch.cat(self.truths), torch.cat(self.guesses), average="macro", zero_division=0)

    @property
    def name(self):
        return TARGETS[self.head]


class MeanRecall(Metric):
    def accumulate(self, learn):
        self.mean = np.average([recall.value for recall in learn.metrics[:3]], weights=WEIGHTS)

    @property
    def value(self):
        return self.mean


table = pd.read_csv("data/table/train.csv")
Path("grey").mkdir()
for name in table.id:
    Image.open(f"data/table/train/{name}.jpg").convert("L").resize((40, 40)).save(f"grey/{name}.png")

block = DataBlock(
    blocks=(ImageBlock(cls=PILImageBW), CategoryBlock, CategoryBlock, CategoryBlock),
    getters=[ColReader("id", pref=Path("grey"), suff=".png"), *[ColReader(column) for column in TARGETS]],
    splitter=IndexSplitter(table[table.fold == 0].index),
    batch_tfms=[Normalize.from_stats([0.07], [0.2]), *aug_transforms(do_flip=False, size=32)],
    n_inp=1,
)
dls = block.dataloaders(table, bs=6)
dls.n_inp = 1
dls.show_batch()
learn = Learner(
    dls,
    GraphemeNet(dls.c),
    loss_func=WeightedSum(),
    cbs=CSVLogger(),
    metrics=[*[HeadRecall(head) for head in range(len(dls.c))], MeanRecall()],
    splitter=lambda net: [list(net.trunk.parameters()), list(net.heads.parameters())],
)


def train(learn):
    learn.fit_one_cycle(2, lr_max=slice(1e-3, 1e-2))
    learn.recorder.plot_loss()
    learn.save("graphemes")
