from comparisons import above

SKIP = ["lr_find"]


def claim_the_resize_helps(scores):
    "A resize before the centre crop gains more than a point."
    return above(scores["with the resize"], scores["as written"], by=0.01)
