from comparisons import above

SKIP = ["A convolution", "Any network", "How fastai differs", "Your train.py"]


def claim_the_score_is_owed_to_imagenet(pretrained, untrained):
    "A new last layer scores at least 40 points more on the pretrained body than on an untrained one."
    return above(pretrained.recorder.values[-1][-1], untrained.recorder.values[-1][-1], by=0.4)
