from comparisons import below

SKIP = ["What a seed does", "How fastai differs", "Randomness with an address", "What stops working", "Your train.py"]


def claim_sorted_batches_ruin_training(shuffled, in_order):
    "Served by class, the photos give an accuracy at least 30 points lower than shuffled."
    return below(in_order.recorder.values[-1][-1], shuffled.recorder.values[-1][-1], by=0.3)
