"""What each of a trained model's joined bodies scores alone, and how well the model's confidence fits its accuracy.

    python benchmarks/each_body.py MODEL DATA

The bodies are scored on the training photos alone. With the cache of the model's own run this takes no pass through
them. The last line of output is JSON.
"""

import json
import random
import sys
from statistics import fmean

import torch
from torch import Tensor, nn

import rawtorch
from rawtorch.fast.features import body_features
from rawtorch.fast.joined import feature_widths
from rawtorch.fast.precision import autocast_dtype
from rawtorch.fast.probe import fit_probe
from rawtorch.models.transfer import device_of
from rawtorch.reading.photos import Photo, read_photos
from rawtorch.reading.splits import deal_folds, make_split
from rawtorch.recipe import body_names
from rawtorch.training.task import SingleLabel

FEW, N_DRAWS = 16, 8  # photos of each class, and how often they are drawn


def accuracies(parts: list[Tensor], photos: list[Photo], classes: list[str]) -> dict[str, float]:
    """Of a probe on these bodies' features: out of fold, and on the other photos after fitting a few."""
    task, features, widths = SingleLabel(), torch.cat(parts, dim=1), [part.shape[1] for part in parts]
    targets, head = task.targets([photo.label for photo in photos], classes), nn.Linear(sum(widths), len(classes))
    rows, logits = fit_probe(head, features, targets, task, deal_folds(photos, seed=0), widths=widths)
    out_of_fold, after_few = task.metric()(logits, targets[rows]), []

    rows_by_class = [[row for row, photo in enumerate(photos) if photo.label == name] for name in classes]
    for seed in range(N_DRAWS):
        dice = random.Random(seed)
        few = [row for own in rows_by_class for row in dice.sample(own, FEW)]
        others, folds = sorted(set(range(len(photos))) - set(few)), deal_folds([photos[row] for row in few], seed)
        fit_probe(head, features[few], targets[few], task, folds, widths=widths)
        after_few.append(task.metric()(head(features[others]), targets[others]))
    return {"all": out_of_fold, "few": fmean(after_few)}


if __name__ == "__main__":
    classifier, split = rawtorch.load(sys.argv[1]), make_split(read_photos(sys.argv[2]).photos, None, seed=0)
    body, head = classifier.model.children()

    def features_of(photos: list[Photo]) -> Tensor:
        return body_features(body, photos, classifier.preprocessing, autocast_dtype("auto", device_of(body)))

    widths, (own_name, partner_name) = feature_widths(body), body_names(classifier.architecture["name"])
    assert widths is not None
    own, partner = features_of(split.train).split(widths, dim=1)
    candidates = {own_name: [own], partner_name: [partner], "both": [own, partner]}
    if n_blocks := classifier.architecture["members"][0].get("class_tokens"):
        candidates["both, with the last block alone"] = [own.chunk(n_blocks, dim=1)[-1], partner]
    bodies = {name: accuracies(parts, split.train, classifier.classes) for name, parts in candidates.items()}
    confidence = head.cpu()(features_of(split.test or split.valid)).softmax(dim=1).amax(dim=1).mean().item()
    print(json.dumps({"bodies": bodies, "confidence": confidence}))
