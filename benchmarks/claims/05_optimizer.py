from comparisons import above


def claim_gradients_differ_in_size(gradient_sizes):
    "The largest tensors' gradients are more than ten times the smallest."
    return above(max(gradient_sizes), 10 * min(gradient_sizes))
