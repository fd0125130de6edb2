from comparisons import above, below

SKIP = ["scheduler = OneCycleLR("]


def claim_a_falling_rate_beats_fixed_ones(toy_losses):
    "On the single weight, the cosine ends at less than a third of the loss of either fixed rate."
    return [below(toy_losses["cosine"][-1], toy_losses[name][-1] / 3) for name in ("high", "low")]


def claim_the_valley_is_on_the_way_down(rates, losses, suggestion):
    "The finder's loss falls and then blows up. The suggestion is on the way down, and 5e-3 further on."
    bottom, suggested = losses.index(min(losses[10:])), rates.index(suggestion)
    return [
        below(losses[suggested], max(losses[10:suggested]), by=0.05),
        below(suggestion, 5e-3),
        below(5e-3, rates[bottom] / 3),
        above(losses[-1], 2 * losses[bottom]),
    ]
