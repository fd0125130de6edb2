from comparisons import below, near

SKIP = ["Making a run repeat", "Your train.py"]


def claim_sorted_batches_ruin_training(shuffled, in_order):
    "Served by class, the photos give an accuracy at least 30 points lower than shuffled."
    return below(in_order.recorder.values[-1][-1], shuffled.recorder.values[-1][-1], by=0.3)


def claim_four_times_the_batch_halves_the_noise(noise):
    "Four times the batch size gives about half the noise."
    return [near(noise[16] / noise[4], 0.5, within=0.1), near(noise[64] / noise[16], 0.5, within=0.1)]
