"""After jovian.ml/ronaldokun/zero2gans-fastai2-3rd-place-solution, as exported from Kaggle."""

from fastai.vision.all import *
from scipy.optimize import leastsq
from scipy.special import expit

MEAN, STD = torch.tensor([[0.05, 0.05, 0.08]]), torch.tensor([[0.39, 0.34, 0.39]])


class FocalTerms(torch.autograd.Function):
    @staticmethod
    def forward(ctx, logits, truths, alpha, gamma):
        sign = 2 * truths - 1
        log_right = F.logsigmoid(sign * logits.float())
        weight = alpha * truths + (1 - alpha) * (1 - truths)
        ctx.kept = sign, log_right, weight, gamma
        return -weight * (1 - log_right.exp()) ** gamma * log_right

    @staticmethod
    def backward(ctx, upstream):
        sign, log_right, weight, gamma = ctx.kept
        right = log_right.exp()
        slope = sign * weight * (1 - right) ** gamma * (gamma * right * log_right + right - 1)
        return upstream * slope, None, None, None


class Focal(nn.Module):
    def __init__(self, alpha, thresh, gamma=2, reduction="mean"):
        super().__init__()
        self.alpha, self.thresh, self.gamma, self.reduction = alpha, thresh, gamma, reduction

    def forward(self, logits, truths):
        terms = FocalTerms.apply(logits, truths, self.alpha, self.gamma)
        return terms.mean() if self.reduction == "mean" else terms

    def activation(self, logits):
        return logits

    def decodes(self, logits):
        return logits > self.thresh


@delegates(torch.optim.AdamW.__init__)
def adamw_looking_ahead(groups, **kwargs):
    return OptimWrapper(Lookahead(torch.optim.AdamW([{"params": group, **kwargs} for group in groups])))


def photo_of(row):
    return f"data/table/train/{row['id']}.jpg"


def tags_of(row):
    return row["tags"].split()


def halves(rows, column):
    return rows.index[~rows[column]].tolist(), rows.index[rows[column]].tolist()


def loaders(bs, side, mild=False):
    normalise = Normalize.from_stats(MEAN, STD)
    if mild:
        changes = setup_aug_tfms(
            [Rotate(draw=90, p=0.5), Brightness(max_lighting=0.4, p=0.75), Dihedral(p=0.5), normalise]
        )
    else:
        changes = [*aug_transforms(size=side, min_scale=0.75, flip_vert=True), normalise]
    block = DataBlock(
        get_x=photo_of,
        get_y=tags_of,
        blocks=(ImageBlock, MultiCategoryBlock),
        splitter=partial(halves, column="is_valid"),
        item_tfms=Resize(side),
        batch_tfms=changes,
    )
    return block.dataloaders(table, bs=bs, num_workers=0)


def fit_thresholds(logits, truths):
    logits, truths = logits.numpy(), truths.numpy()

    def shortfall(thresholds):
        soft = expit(25 * (logits - thresholds))
        f1 = 2 * (soft * truths).sum(0) / ((soft + truths).sum(0) + 1e-6)
        return np.append(f1 - 1, 1e-5 * thresholds)

    return torch.from_numpy(leastsq(shortfall, np.zeros(truths.shape[1]))[0])


def look_at_errors(learn):
    errors = ClassificationInterpretation.from_learner(learn)
    print(errors.most_confused())
    errors.plot_top_losses(4, figsize=(6, 4))


random.seed(2020)
np.random.seed(2020)
torch.manual_seed(2020)
table = pd.read_csv("data/table/train.csv")
dls = loaders(9, 32, mild=True)
scores = [partial(accuracy_multi, thresh=0.5), F1ScoreMulti(thresh=0.3)]
learn = cnn_learner(dls, resnet18, metrics=scores, loss_func=Focal(alpha=0.5, thresh=0.3))
learn.to_fp16()
# A tuple, as in the original, where it has no effect because freezing has already made the optimiser.
learn.opt_func = (partial(adamw_looking_ahead, wd=1e-4, eps=1e-6),)


def train(learn):
    print(learn.model(dls.one_batch()[0]).mean())
    _, rate = learn.lr_find(num_it=20, suggest_funcs=(minimum, steep))
    learn.model_dir = Path("working/models").absolute()
    learn.fine_tune(epochs=1, base_lr=rate, freeze_epochs=1, pct_start=0.5)
    learn.save("small")
    look_at_errors(learn)
    learn.load("small", with_opt=True)
    learn.fine_tune(epochs=1, base_lr=rate / 10, freeze_epochs=0, pct_start=0)

    learn.dls = loaders(6, 40)
    learn.load("small", with_opt=True)
    learn.fine_tune(epochs=1, base_lr=rate, freeze_epochs=0, pct_start=0.5)
    learn.save("large")
    learn.load("large", with_opt=True)
    learn.show_results()
    look_at_errors(learn)
    learn.load("large", with_opt=True)
    learn.fine_tune(epochs=1, base_lr=rate, freeze_epochs=0, pct_start=0)
    learn.save("large")

    thresholds = fit_thresholds(*learn.get_preds())
    unlabelled = learn.dls.test_dl([f"data/table/test/t{n}.jpg" for n in range(4)], shuffle=False, drop_last=False)
    unlabelled.show_batch(figsize=(6, 4))
    logits, _, decoded = learn.get_preds(dl=unlabelled, reorder=False, with_decoded=True)
    print(((logits > thresholds) != decoded).sum().item())
    thresholds = fit_thresholds(*learn.tta(n=2))
    logits, _ = learn.tta(dl=unlabelled, n=2)
    pd.DataFrame(logits > thresholds).to_csv("submission.csv", index=False)
