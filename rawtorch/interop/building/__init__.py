"""From a Spec to plain PyTorch objects: the parts that train, and a classifier that can be saved."""
