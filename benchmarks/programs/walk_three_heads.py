"""After github.com/muellerzr/Practical-Deep-Learning-for-Coders-2.0, Computer Vision/06_Multimodal_Head_and_Kaggle.ipynb."""  # noqa: E501

from fastai.vision.all import *
from sklearn.metrics import recall_score

TARGETS, WEIGHTS = ["label", "colour", "fold"], [2, 1, 1]


class ThreeHeads(Module):
    def __init__(self, trunk, counts):
        width = num_features_model(nn.Sequential(*trunk.children()))
        self.trunk = trunk
        self.for_shape = create_head(width, counts[0])
        self.for_colour = create_head(width, counts[1])
        self.for_fold = create_head(width, counts[2])

    def forward(self, x):
        features = self.trunk(x)
        return [self.for_shape(features), self.for_colour(features), self.for_fold(features)]


class WeightedSum(Module):
    def __init__(self, loss=F.cross_entropy, weights=WEIGHTS):
        self.loss, self.weights = loss, weights

    def forward(self, outputs, *targets, reduction="mean"):
        parts = zip(self.weights, outputs, targets, strict=True)
        return sum(weight * self.loss(logits, target, reduction=reduction) for weight, logits, target in parts)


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
    blocks=(ImageBlock(cls=PILImageBW), *[CategoryBlock(vocab=table[column].unique()) for column in TARGETS]),
    getters=[ColReader("id", pref="grey/", suff=".png"), *[ColReader(column) for column in TARGETS]],
    splitter=RandomSplitter(),
    batch_tfms=[*aug_transforms(do_flip=False, size=32), Normalize.from_stats(mean=0.07, std=0.2)],
    n_inp=1,
)
dls = block.dataloaders(table.sample(22), bs=6)
dls.show_batch(max_n=1, figsize=(3, 3))

trunk = create_body(resnet18(weights="DEFAULT"), pretrained=True)
stem = nn.Conv2d(1, 64, 7, stride=2, padding=3, bias=False)
stem.weight = nn.Parameter(stem.weight.sum(dim=1, keepdim=True))
trunk[0] = stem
recalls = [HeadRecall(head) for head in range(len(dls.c))]
learn = Learner(dls, ThreeHeads(trunk, dls.c), loss_func=WeightedSum(), metrics=[*recalls, MeanRecall()])


def train(learn):
    learn.fit_one_cycle(2, 1e-3)
