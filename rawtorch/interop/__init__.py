"""The bridge between fastai and plain PyTorch: the only package that imports fastai."""

from .bridge import opt_func, plain_dataloaders, splitter
from .learner import to_learner
from .recording import compare, record

__all__ = ["compare", "opt_func", "plain_dataloaders", "record", "splitter", "to_learner"]
