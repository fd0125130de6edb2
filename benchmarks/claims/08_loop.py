from comparisons import above, below

SKIP = ["def confidence"]


def claim_the_head_overfits(history, best):
    "The training loss falls almost to zero, while the validation loss ends clearly above its lowest."
    return [below(history[-1].train_loss, 0.05), above(history[-1].valid_loss, best.valid_loss, by=0.05)]
