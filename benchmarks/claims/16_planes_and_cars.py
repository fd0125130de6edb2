import math

from comparisons import above, below, near

SKIP = ["Keeping a record"]


def claim_baseline(untrained_loss, untrained_accuracy):
    "An untrained network has a loss near log(2), and is right about half the time."
    return [near(untrained_loss, math.log(2), within=0.03), near(untrained_accuracy, 0.5, within=0.15)]


def claim_large_logits(untrained):
    "Our model starts far above log(8), and comes near it with BatchNorm's statistics and a smaller last layer."
    built, fitted, smaller = untrained.values()
    return [
        above(built["loss"], 2 * math.log(8)),
        near(fitted["spread of the logits"], math.sqrt(2), within=0.15),
        above(fitted["loss"], smaller["loss"], by=0.3),
        near(smaller["loss"], math.log(8), within=0.3),
    ]


def claim_the_curve_bends(history, best):
    "The validation loss falls and then climbs, while the training loss goes towards zero."
    return [
        below(best.valid_loss, history[0].valid_loss, by=0.05),
        above(history[-1].valid_loss, best.valid_loss, by=0.2),
        below(history[-1].train_loss, 0.15),
    ]


def claim_the_best_is_best(history, kept_accuracy):
    "The weights that are kept are more accurate than the last."
    return above(kept_accuracy, history[-1].accuracy, by=0.02)


def claim_augmentation(history, augmented_history):
    "With augmentation the training loss stays high, and the validation loss does not climb."
    plain, augmented = history[-1], augmented_history[-1]
    return [
        above(augmented.train_loss, plain.train_loss, by=0.2),
        below(augmented.valid_loss, plain.valid_loss),
        near(augmented.valid_loss, min(result.valid_loss for result in augmented_history), within=0.05),
    ]


def claim_underfitting(runs):
    "The training loss of the head alone is hardly below log(2)."
    return near(runs["head alone"]["losses"][-1], math.log(2), within=0.1)


def claim_whole_model(runs):
    "The whole model is much better than the head alone."
    return above(runs["whole model"]["accuracy"], runs["head alone"]["accuracy"], by=0.05)


def claim_one_cycle(runs):
    "One cycle lowers the validation loss."
    return below(runs["+ one cycle"]["loss"], runs["whole model"]["loss"])


def claim_larger(runs, interval, n_valid):
    "The intervals of the runs with and without larger pictures overlap."
    plain, larger = (interval(runs[name]["accuracy"], n_valid) for name in ("+ one cycle", "+ larger"))
    return [above(plain.high, larger.low), above(larger.high, plain.low)]
