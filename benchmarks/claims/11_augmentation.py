from comparisons import above, below, near


def claim_without_augmentation_it_learns_by_heart(without):
    "Without augmentation the training loss falls almost to zero, and the validation loss stays high."
    return [below(without[-1].train_loss, 0.05), above(without[-1].valid_loss, 1.0)]


def claim_augmentation_helps(without, augmented):
    "With augmentation the training loss is higher, the validation loss lower, and accuracy five points better."
    return [
        above(augmented[-1].train_loss, without[-1].train_loss, by=0.1),
        below(augmented[-1].valid_loss, without[-1].valid_loss, by=0.2),
        above(augmented[-1].accuracy, without[-1].accuracy, by=0.05),
    ]


def claim_tta_beats_one_view_and_is_near_the_plain_one(scores):
    "Five views have a lower loss than one random view, and an accuracy within four points of the plain view."
    return [
        below(scores["all five"][0], scores["one random view"][0]),
        near(scores["all five"][1], scores["the plain view"][1], 0.04),
    ]
