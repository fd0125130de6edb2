"""The least that training a head on resnet34 can cost: one decode and one forward pass for each photo in a folder."""

import json
import sys
import time

from rawtorch import Preprocessing, create_model
from rawtorch.cli import keep_freed_memory
from rawtorch.fast.threads import in_batches, model_outputs
from rawtorch.models.transfer import device_of
from rawtorch.reading.files import list_photos
from rawtorch.saving.classifier import place_model

if __name__ == "__main__":
    body = place_model(create_model("resnet34", 2, "linear").get_submodule("body"), None).eval()
    photos, preprocessing = list_photos(sys.argv[1]), Preprocessing.for_size(224)
    batches = in_batches(range(len(photos)), preprocessing, device_of(body))
    keep_freed_memory()
    began = time.perf_counter()
    with model_outputs(body, photos, batches, preprocessing) as rows:
        features = list(rows)
    print(json.dumps({"n": len(features), "pass_seconds": round(time.perf_counter() - began, 1)}))
