"""The least that a job on some photos can cost: one decode of each, and one pass of a model if there is one.

python benchmarks/one_pass.py DATA [MODEL]
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from rawtorch import Preprocessing
from rawtorch.cli import keep_freed_memory
from rawtorch.fast.precision import autocast_dtype, with_body_in
from rawtorch.fast.threads import in_batches, model_outputs
from rawtorch.models.transfer import device_of
from rawtorch.reading.files import list_photos
from rawtorch.saving.architecture import build_model, timm_architecture
from rawtorch.saving.backbones import pretrained_config
from rawtorch.saving.classifier import place_model

if __name__ == "__main__":
    keep_freed_memory()
    photos, name = list_photos(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else None
    preprocessing = Preprocessing.whole(pretrained_config(name or "resnet18"), 224, 224)
    if name:
        model = place_model(build_model(timm_architecture(name, "linear", 224), 2, pretrained=True), None)
        dtype = autocast_dtype("auto", device_of(model))
        model = with_body_in(dtype, model)
        began = time.perf_counter()
        batches = in_batches(range(len(photos)), preprocessing, device_of(model))
        with model_outputs(model, photos, batches, preprocessing, fold_norms=bool(dtype)) as rows:
            n = len(list(rows))
    else:
        began = time.perf_counter()
        with ThreadPoolExecutor() as pool:
            n = len(list(pool.map(lambda photo: preprocessing.read(photo).size, photos)))
    print(json.dumps({"n": n, "pass_seconds": round(time.perf_counter() - began, 1)}))
