from comparisons import above, below, near

SKIP = ["torchinfo", "tensorboard", "The submission"]


def claim_valleys(sweep):
    "For every body, the lowest and the highest rate are both clearly worse than the best."
    curves = [runs.sort_values("lr")["loss"].tolist() for _, runs in sweep.groupby("body")]
    return [above(min(losses[0], losses[-1]), min(losses), by=0.1) for losses in curves]


def claim_different_mistakes(n_wrong):
    "Far more photos fool one model than all three."
    return above(int((n_wrong == 1).sum()), 2 * int((n_wrong == 3).sum()))


def claim_the_ensemble(scores, bodies):
    "The ensemble's loss is well below its members' average, and about level with the best member's."
    ensemble, members = scores["loss"]["all three"], scores["loss"][list(bodies)]
    return [below(ensemble, members.mean(), by=0.05), near(ensemble, members.min(), within=0.05)]


def claim_the_mirror(scores_of, bodies):
    "The mirror lowers the loss, by less than the ensemble gains over its average member."
    alone, mirrored, ensemble = scores_of("MobileNet", "MobileNet, mirrored too", "all three")["loss"]
    return [below(mirrored, alone), below(alone - mirrored, scores_of(*bodies)["loss"].mean() - ensemble)]


def claim_unfreezing(scores):
    "Unfreezing makes the MobileNet better."
    frozen, tuned = scores.loc["MobileNet"], scores.loc["tuned MobileNet"]
    return [below(tuned["loss"], frozen["loss"]), above(tuned["accuracy"], frozen["accuracy"])]
