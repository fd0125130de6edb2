from comparisons import above, below

SKIP = ["image_grid(shown, captions)", "plt.subplots"]


def claim_the_mistakes_are_between_look_alikes(matrix, classes):
    "Most mistakes lie within the two pairs of cats that look alike."
    within = 0
    for names in (("bengal", "egyptian_mau"), ("birman", "ragdoll")):
        first, second = map(classes.index, names)
        within += int(matrix[first, second] + matrix[second, first])
    return above(within / int(matrix.sum() - matrix.trace()), 0.5)


def claim_the_plain_network_fades_and_is_stuck(runs):
    "Without BatchNorm the activations fade to nearly zero and the loss stays put; with it the loss falls."
    (plain_losses, plain), (losses, normalised) = runs.values()
    return [
        below(plain[-1][-1]["std"], plain[-1][0]["std"] / 100),
        above(plain[-1][-1]["near_zero"], 0.99),
        above(normalised[-1][-1]["std"], 0.3),
        above(min(plain_losses), 1.6),
        below(sum(losses[-4:]) / 4, 1.3),
    ]


def claim_each_map_lies_on_its_own_animal(side_maps):
    "Two thirds of the evidence for each of the two breeds is on its own half."
    return [above(float(heat.chunk(2, dim=1)[side].sum() / heat.sum()), 2 / 3) for side, heat in enumerate(side_maps)]
