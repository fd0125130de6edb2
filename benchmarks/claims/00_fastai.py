from comparisons import above, below

SKIP = ["What they hide", "Your train.py"]


def claim_the_second_stage_helps(learn, dls, vision_learner):
    "Both stages end with a lower validation loss than the first stage alone."
    first = vision_learner(dls, "resnet18.tv_in1k")
    first.fit_one_cycle(1, slice(2e-3), pct_start=0.99)
    return below(learn.validate()[0], first.validate()[0])


def claim_training_beats_the_baseline(learn, accuracy_before):
    "The accuracy ends at least 30 points above the untrained model's."
    return above(learn.validate()[1], accuracy_before, by=0.3)
