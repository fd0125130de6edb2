"""The least that training a head on resnet34 can cost: one decode and one forward pass for each photo in a folder."""

import json
import sys
import time

import torch

from rawtorch import Preprocessing, create_model
from rawtorch.data.images import list_photos
from rawtorch.inference.batches import input_batches
from rawtorch.inference.classifier import place_model
from rawtorch.models.devices import device_of

if __name__ == "__main__":
    body = place_model(create_model("resnet34", 2, "linear").get_submodule("body"), None).eval()
    photos = list_photos(sys.argv[1])
    began = time.perf_counter()
    with torch.inference_mode():
        for batch in input_batches(photos, Preprocessing.for_size(224), device_of(body)):
            body(batch).cpu()
    print(json.dumps({"n": len(photos), "pass_seconds": round(time.perf_counter() - began, 1)}))
