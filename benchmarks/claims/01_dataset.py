from comparisons import above, below

SKIP = ["The Dataset, trained"]


def claim_the_order_of_crop_and_scale_shows(gap):
    "Scaling before cropping moves some input by more than 0.5."
    return above(gap, 0.5)


def claim_the_rest_is_rounding(rounding):
    "With nothing to crop or scale, the two ways still differ, and only in the last digit."
    return [above(rounding, 0), below(rounding, 1e-6)]
