from comparisons import above, below

SKIP = ["scheduler = OneCycleLR("]


def claim_a_falling_rate_beats_fixed_ones(toy_losses):
    "On the single weight, the cosine ends at less than a third of the loss of either fixed rate."
    return [below(toy_losses["cosine"][-1], toy_losses[name][-1] / 3) for name in ("high", "low")]


def claim_the_valley_is_on_the_way_down(rates, losses, suggestion):
    "The finder's loss falls and then blows up. The suggestion is on the way down, and so is 2e-3."
    bottom, suggested = losses.index(min(losses[10:])), rates.index(suggestion)
    return [
        below(losses[suggested], max(losses[10:suggested]), by=0.05),
        below(suggestion, rates[bottom] / 3),
        below(losses[sum(rate < 2e-3 for rate in rates)], max(losses[10:suggested]), by=0.05),
        below(2e-3, rates[bottom] / 3),
        above(losses[-1], 2 * losses[bottom]),
    ]


def claim_the_finished_recipe_does_well_on_larger_photos(final_accuracy):
    "With larger photos, the two stages get more than nine in ten right."
    return above(final_accuracy, 0.9)
