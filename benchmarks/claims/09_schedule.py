from comparisons import above, below

SKIP = ["toy_learner", "settings_of(", "find_lr(model.head", "sharey=True"]


def claim_a_falling_rate_beats_fixed_ones(toy_losses):
    "On the single weight, the cosine ends at less than a third of the loss of either fixed rate."
    return [below(toy_losses["cosine"][-1], toy_losses[name][-1] / 3) for name in ("high", "low")]


def claim_fine_tuning_beats_the_frozen_run(frozen, tuned):
    "On the leaves, fine_tune ends more than four points above the frozen run, and with a lower loss."
    return [above(tuned[-1].accuracy, frozen[-1].accuracy, by=0.04), below(tuned[-1].valid_loss, frozen[-1].valid_loss)]
