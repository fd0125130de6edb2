from comparisons import above

SKIP = ["The Dataset, trained"]


def claim_the_order_of_crop_and_scale_shows(gap):
    "Scaling before cropping moves some pixel by more than a tenth of its range."
    return above(float(gap.max()), 0.1)
