from comparisons import above, below


def claim_the_classifier_is_good(learn):
    "The four lines end above 90%."
    return above(learn.validate()[1], 0.9)


def claim_untrained_it_guesses(accuracy_before):
    "Untrained, the model is little better than a guess among four: under 50%."
    return below(accuracy_before, 0.5)
