from comparisons import above, below


def claim_without_augmentation_it_overfits(without):
    "Without augmentation the training loss ends far below the validation loss."
    return below(without["train loss"][-1], without["valid loss"][-1], by=0.5)


def claim_augmentation_helps(without, augmented):
    "With augmentation the training loss ends higher, the validation loss lower, and the accuracy higher."
    return [
        above(augmented["train loss"][-1], without["train loss"][-1], by=0.1),
        below(augmented["valid loss"][-1], without["valid loss"][-1], by=0.1),
        above(augmented["accuracy"][-1], without["accuracy"][-1], by=0.03),
    ]


def claim_tta_beats_one_view(losses):
    "Five views have a lower loss than one random view, and than the plain view."
    return [below(losses["all five"], losses[name]) for name in ("one random view", "the plain view")]
