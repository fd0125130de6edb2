from comparisons import above, below


def claim_several_labels(history):
    "The head gets both labels of most photos right."
    return above(history[-1].metrics["strict_accuracy"], 0.8)


def claim_kind_metric(each_answer, whole_photos):
    "Naming nothing scores well answer by answer, and 0 photo by photo."
    return [above(each_answer[-1], 0.75), below(whole_photos[-1], 0.001)]


def claim_scaling(errors):
    "Unscaled angles do worse than the baseline, and scaled ones clearly better."
    return [above(errors["as they are"], errors["baseline"]), below(errors["scaled"], errors["baseline"], by=3)]
