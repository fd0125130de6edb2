import math

from comparisons import above, below

SKIP = ["Your train.py"]


def claim_sgd_by_hand_learns(accuracies, valid_losses):
    "SGD by hand takes the accuracy above 80%, and more than halves the validation loss."
    return [above(accuracies[-1], 0.8), below(valid_losses[-1], valid_losses[0] / 2)]


def claim_the_loss_starts_above_ignorance(batch_losses, classes):
    "The first loss is above the logarithm of the number of classes."
    return above(batch_losses[0], math.log(len(classes)))


def claim_a_few_photos_make_much_of_the_loss(losses):
    "The worst tenth of the validation photos makes more than a third of their loss."
    return above(float(losses.topk(len(losses) // 10).values.sum() / losses.sum()), 1 / 3)
