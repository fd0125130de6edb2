"""The classic raw-PyTorch recipe on all of Pets, and what its validation crop costs.

    python benchmarks/classic.py PETS_IMAGES [--full-size FOLDER]

The recipe is the one from the lesson "Using Raw PyTorch" in Zachary Mueller's Walk with fastai. It uses
nothing from rawtorch, so that it stays a fixed reference. Validation transforms do not affect training,
so one run is scored both ways: as written, and with a resize before the crop.
"""

import argparse
import json
import random
from functools import partial
from pathlib import Path

import timm
import torch
from fastai.callback.schedule import fit_one_cycle  # noqa: F401 (gives Learner the method)
from fastai.data.core import DataLoaders
from fastai.learner import Learner
from fastai.losses import CrossEntropyLossFlat
from fastai.metrics import accuracy
from fastai.optimizer import OptimWrapper
from PIL import Image
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torchvision.models import resnet34
from torchvision.transforms import CenterCrop, Normalize, RandomResizedCrop, Resize
from torchvision.transforms.functional import to_tensor

NORMALIZE = Normalize([0.485, 0.456, 0.406], [0.229, 0.224, 0.225])
VALIDATIONS = {
    "as written": nn.Sequential(CenterCrop(224), NORMALIZE),
    "with the resize": nn.Sequential(Resize(256), CenterCrop(224), NORMALIZE),
}


def breed(path: Path) -> str:
    return path.stem.rpartition("_")[0].lower()


class Pets(Dataset[tuple[Tensor, int]]):
    def __init__(self, paths: list[Path], breeds: list[str], transform: nn.Module) -> None:
        self.paths, self.breeds, self.transform = paths, breeds, transform

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: int) -> tuple[Tensor, int]:
        path = self.paths[index]
        return self.transform(to_tensor(Image.open(path).convert("RGB"))), self.breeds.index(breed(path))


def frozen_resnet34(n_classes: int) -> nn.Module:
    model = resnet34()
    model.load_state_dict(timm.create_model("resnet34.tv_in1k", pretrained=True).state_dict())
    model.requires_grad_(False)
    model.fc = nn.Linear(512, n_classes)
    return model.to(memory_format=torch.channels_last)  # the same sums, sooner


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("images", type=Path, help="the Pets photos")
    parser.add_argument("--full-size", type=Path, help="originals of some of them, where `images` holds smaller copies")
    args = parser.parse_args()

    paths = sorted(args.images.glob("*.jpg"))
    breeds = sorted({breed(path) for path in paths})
    originals = sorted(args.full_size.glob("*.jpg")) if args.full_size else []
    original_names = {path.name for path in originals}
    random.Random(0).shuffle(paths)
    paths.sort(key=lambda path: path.name not in original_names)  # the originals are scored, so never trained on
    n_valid = len(paths) // 5
    valid, train = paths[:n_valid], paths[n_valid:]

    torch.manual_seed(0)
    train_set = Pets(train, breeds, nn.Sequential(RandomResizedCrop(224), NORMALIZE))
    dls = DataLoaders(
        DataLoader(train_set, batch_size=64, shuffle=True, drop_last=True),
        DataLoader(Pets(valid, breeds, VALIDATIONS["as written"]), batch_size=128),
    )
    learn = Learner(
        dls,
        frozen_resnet34(len(breeds)),
        loss_func=CrossEntropyLossFlat(),
        opt_func=partial(OptimWrapper, opt=torch.optim.AdamW),
        metrics=accuracy,
    )
    learn.fit_one_cycle(5, 1e-3)

    copies, scores = [args.images / path.name for path in originals], []
    for name, photos in {"validation": valid, "originals": originals, "their copies": copies}.items():
        for way, transform in VALIDATIONS.items() if photos else ():
            _, score = learn.validate(dl=DataLoader(Pets(photos, breeds, transform), batch_size=128))
            scores.append({"photos": name, "n": len(photos), "validation": way, "accuracy": round(score, 4)})
    print(json.dumps({"scores": scores}))


if __name__ == "__main__":
    main()
