from comparisons import above

SKIP = ["A convolution", "A Module", "A residual block", "named_children"]


def claim_the_score_is_owed_to_imagenet(pretrained, untrained):
    "A new last layer scores at least 40 points more on the pretrained backbone than on an untrained one."
    return above(pretrained.recorder.values[-1][-1], untrained.recorder.values[-1][-1], by=0.4)


def claim_the_untrained_backbone_underfits(untrained):
    "On the untrained backbone the training loss stays above 1.8."
    return above(untrained.recorder.values[-1][0], 1.8)
