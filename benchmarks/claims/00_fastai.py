from comparisons import above, below

SKIP = ["What they hide", "Your train.py"]


def claim_the_classifier_is_good(learn):
    "The four lines end above 90%."
    return above(learn.validate()[1], 0.9)


def claim_the_second_stage_helps(learn, dls, vision_learner):
    "Both stages end with a lower validation loss than the first stage alone."
    first = vision_learner(dls, "resnet18.tv_in1k")
    first.fit_one_cycle(1, slice(2e-3), pct_start=0.99)
    return below(learn.validate()[0], first.validate()[0])


def claim_untrained_it_guesses(accuracy_before):
    "Untrained, the model is little better than a guess among four: under 50%."
    return below(accuracy_before, 0.5)
