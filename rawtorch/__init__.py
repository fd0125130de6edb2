"""From a fastai image classifier to plain PyTorch, with every swap proved."""

import gc
import os
import sys
import warnings
from importlib import import_module
from typing import Any

__version__ = "0.3.0.dev0"

# The libraries that rawtorch starts read these when they are first imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_UPDATE_CHECK", "1")
os.environ.setdefault("GRADIO_ANALYTICS_ENABLED", "False")
os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("NO_ALBUMENTATIONS_UPDATE", "1")

# Importing fastai sets this one off, and a user can do nothing about it.
warnings.filterwarnings("ignore", "`torch.jit.script` is deprecated")

# A name's module is imported on first use, so that `rawtorch --help` never waits for torch.
_NAMES = {
    "errors": ["InputError"],
    "recipe": ["Recipe"],
    "data.dataset": [
        "label_from_name",
        "make_vocab",
        "split_items",
        "train_transforms",
        "valid_transforms",
        "ImageDataset",
    ],
    "data.images": ["open_image"],
    "data.loaders": ["make_loaders", "set_seed"],
    "reading.preprocessing": ["Preprocessing"],
    "models.transfer": ["create_model", "freeze", "unfreeze"],
    "training.optimizer": ["param_groups", "adamw"],
    "training.loop": ["make_step", "train_one_epoch", "validate", "epochs", "fit"],
    "training.schedule": ["one_cycle", "find_lr", "fine_tune"],
    "inference.prediction": ["predict_image"],
    "saving.classifier": ["Classifier", "load", "predict"],
    "workflows.submissions": ["submission"],
    "workflows.checking": ["check"],
    "workflows.evaluation": ["evaluate"],
    "workflows.training": ["train"],
    "workflows.cross_validation": ["cv"],
    "workflows.searching": ["search"],
    "workflows.serving": ["app"],
    "saving.onnx": ["export"],
    "interop.conversion": ["convert"],
    "interop.rungs": ["ladder"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = list(_MODULES)


def _import_quickly(module: str) -> None:
    """Importing PyTorch makes many lasting objects, and searching them for garbage would take over a second."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        import_module(module)
    finally:
        if not gc.get_freeze_count():  # or the program has frozen some itself
            gc.freeze()
            gc.unfreeze()  # which leaves them in the oldest generation, where the collector seldom looks
        if was_collecting:
            gc.enable()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = f"{__name__}.{_MODULES[name]}"
    if module not in sys.modules:
        _import_quickly(module)
    return getattr(import_module(module), name)


def __dir__() -> list[str]:
    return __all__
