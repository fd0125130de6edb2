from comparisons import below, near

SKIP = ["Keep the model", "Check a port by hand", "SharpenPredictions"]


def claim_the_port_trains_as_fastai_does(fastai_errors, port_errors):
    "The Learner and its ported train.py both learn the breeds, and end close together."
    return [below(port_errors[-1], 0.25), near(port_errors[-1], fastai_errors[-1], within=0.08)]
