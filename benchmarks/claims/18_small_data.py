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


def claim_fine_tuning(probe_accuracy, tuned_accuracy, split_scores):
    "On one fold, fine-tuning and the probe differ by less than the probe did from split to split."
    return near(tuned_accuracy, probe_accuracy, within=max(split_scores) - min(split_scores))


def claim_the_search(trials, finished, sizes):
    "The search beats our own recipe, its five best trials use larger photos, and some trials are pruned."
    return [
        below(finished["loss"].min(), trials["loss"][0], by=0.02),
        above(finished.nsmallest(5, "loss")["size"].min(), sizes[0]),
        below(len(finished), len(trials)),
    ]


def claim_the_suspects(suspects):
    "Most of the eight labels that are believed least are planted mistakes."
    return above(suspects["planted"].sum(), 4)
