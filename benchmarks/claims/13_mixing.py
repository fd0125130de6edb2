from comparisons import above, below, near


def claim_weights(is_right, is_rare):
    "Class weights raise the recall of the rare breeds."
    return above(is_right["weighted"][is_rare].mean(), is_right["plain"][is_rare].mean(), by=0.04)


def claim_smoothing(confidence, accuracy):
    "Without smoothing most predictions are all but certain, and with it hardly any; accuracy is much the same."
    certain = {smoothing: (values > 0.99).float().mean() for smoothing, values in confidence.items()}
    return [above(certain[0.0], 0.5), below(certain[0.1], 0.1), near(accuracy[0.1], accuracy[0.0], within=0.07)]


def claim_mixup_in_a_short_run(results):
    "MixUp raises the training loss, and validates no better in a short run, to within four photos."
    plain, mixed = results["plain"], results["MixUp"]
    return [above(mixed.train_loss, plain.train_loss, by=0.4), below(mixed.accuracy, plain.accuracy + 0.051)]
