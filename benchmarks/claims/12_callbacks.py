from comparisons import above, below

SKIP = ["import all as fastai", "by_fastai(", "The loop in pieces"]


def claim_clipping(free_accuracy, clipped_accuracy, free_losses, clipped_losses):
    "At too high a rate the network is wrecked, and with clipping it learns."
    return [below(free_accuracy, 0.4), above(clipped_accuracy, 0.6), above(free_losses[-1], clipped_losses[-1])]


def claim_accumulation(gaps):
    "Accumulation gives the whole batch's gradient, unless there is BatchNorm."
    return [below(gaps["linear"], 1e-5), above(gaps["with BatchNorm"], 0.05)]


def claim_scaling(blurred):
    "Many gradients lose digits in float16, and scaling the loss saves nearly all of them."
    return [above(blurred[1], 0.2), below(blurred[2**16], 0.02)]


def claim_scaler(scales):
    "The scaler both lowers and raises its scale."
    changes = [after / before for before, after in zip(scales, scales[1:], strict=False)]
    return [below(min(changes), 1), above(max(changes), 1)]


def claim_early_stopping(all_losses, losses):
    "With wrong labels the validation loss falls and then rises, and stopping early saves most of the epochs."
    lowest = min(losses)
    return [above(losses[0], lowest, by=0.1), above(all_losses[-1], lowest, by=0.05), below(len(losses), 50)]
