"""The bridge between fastai and plain PyTorch: the only package that imports fastai."""

from importlib import import_module
from typing import Any

# A name's module is imported on first use, so that converting an export needs no fastai.
_MODULES = {
    "compare": "comparison",
    "diagnose": "diagnosis.diagnosing",
    "from_learner": "conversion",
    "opt_func": "bridge",
    "plain_dataloaders": "bridge",
    "port": "porting.project",
    "record": "recording",
    "splitter": "bridge",
    "to_learner": "learner",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
