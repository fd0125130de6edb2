from comparisons import above, below

SKIP = ["def confidence"]


def claim_the_head_overfits(history, best):
    "The training loss falls almost to zero, while the validation loss is lowest in the first half and then rises."
    last = history[-1]
    return [
        below(last.train_loss, 0.02),
        below(best.epoch, len(history) / 2),
        above(last.valid_loss, best.valid_loss, by=0.03),
    ]
