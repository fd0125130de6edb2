"""The bridge between fastai and plain PyTorch: the only package that imports fastai."""

from .bridge import opt_func, plain_dataloaders, splitter
from .conversion import from_learner
from .diagnosis.stages import diagnose
from .learner import to_learner
from .recording import compare, record

__all__ = ["compare", "diagnose", "from_learner", "opt_func", "plain_dataloaders", "record", "splitter", "to_learner"]
