from comparisons import above, below, near


def claim_by_heart(own_accuracy):
    "With a small penalty the probe fits every label, the wrong ones too."
    return near(own_accuracy, 1, within=0)


def claim_one_split(split_scores):
    "The same recipe scores twenty points apart on different splits."
    return above(max(split_scores), min(split_scores), by=0.2)


def claim_the_penalty(fold_losses):
    "The best penalty is clearly better than the smallest and the largest."
    return [above(fold_losses[end], min(fold_losses), by=0.05) for end in (0, -1)]


def claim_fine_tuning(comparison, probe_seconds, tuned_seconds):
    "Over five folds, fine-tuning and the probe differ by less than two folds do, and the probe is far quicker."
    probe, tuned = comparison.loc["probe"], comparison.loc["fine-tuned"]
    by_fold = comparison.filter(like="fold")
    spread = (by_fold.max(axis=1) - by_fold.min(axis=1)).min()
    return [near(tuned["all"], probe["all"], within=min(spread, 0.05)), above(tuned_seconds, 30 * probe_seconds)]


def claim_the_search(trials, finished, sizes):
    "The search beats our own recipe, most of its five best trials use larger photos, and some trials are pruned."
    return [
        below(finished["loss"].min(), trials["loss"][0], by=0.02),
        above(finished.nsmallest(5, "loss")["size"].median(), sizes[0]),
        below(len(finished), len(trials)),
    ]


def claim_the_suspects(suspects):
    "Most of the eight labels that are believed least are planted mistakes."
    return above(suspects["planted"].sum(), 4)
