"""The check of a reader's train.py: each mistake gets its own sentence, and another way to write it passes."""

import pytest
import torch

from rawtorch.interop.scripts.proof import prove_script
from rawtorch.parts.photos import find_photos
from rawtorch.scripts import finished_scripts

CROP = "largest_crop(image, (size, size), random=training)"
# The mistakes of one case do not hide each other, so they share a run: (right, wrong, words of the sentence).
MISTAKES = {
    "loop": [
        ("            optimizer.zero_grad()\n", "", "gradients add up"),
        ("    model.eval()\n    all_logits", "    all_logits", "validates in training mode"),
        ("@torch.no_grad()\ndef get_logits", "def get_logits", "validates with gradients on"),
        ("shuffle=True, ", "", "same order in every epoch"),
    ],
    "steps": [
        ("        model.train()\n", "", "trains in evaluation mode"),
        ("            optimizer.step()\n", "", "does not call `optimizer.step()`"),
        ("list(train_photos)", "photos[1:]", "data leakage"),
    ],
    "last batch": [("shuffle=True, drop_last=True", "shuffle=True", "keeps the last, short batch")],
    "hyperparameters": [
        (CROP, "image", "squished"),
        (", eps=1e-5", "", "Your optimizer's eps is 1e-8; fastai's is 1e-5."),
        ("0.95), 0.99)", "0.95), 0.999)", "betas[1] is 0.999; fastai's is 0.99."),
        ('"weight_decay": 0.0}', '"weight_decay": 0.01}', "decay for the backbone's biases and normalisation layers"),
        ("args.lr / 200", "args.lr / 20", "second stage, your learning rate for the backbone's weights is 10 times"),
    ],
    "layers": [
        ("normalize(to_tensor(image), IMAGENET_MEAN, IMAGENET_STD)", "to_tensor(image)", "not normalised"),
        ("nn.Dropout(0.5)", "nn.Dropout(0.4)", "Dropout(p=0.4, inplace=False) where fastai's has Dropout(p=0.5"),
    ],
    "pooling": [
        ("features.amax(", "features.amin(", "maximum and then its mean"),
        ("parameter.ndim == 1)", "False)", "does not train the backbone's biases and normalisation layers"),
        ("random=training", "random=False", "always cropped in the same place"),
    ],
    "first weights": [("nn.init.kaiming_normal_(layer.weight)", "pass", "kaiming_normal_")],
    "backbone": [("pretrained=pretrained", "pretrained=False", "does not start from fastai's weights")],
    "sum": [("nn.CrossEntropyLoss()", 'nn.CrossEntropyLoss(reduction="sum")', "the sum over a batch")],
    "classes": [("_, label in photos})", "_, label in photos})[::-1]", "sorted order")],
    "clipping": [
        (
            "            optimizer.step()",
            "            nn.utils.clip_grad_norm_(model.parameters(), 1)\n            optimizer.step()",
            "first differ at step 1 of 4, in the weights",
        )
    ],
    "accuracy": [("{accuracy:.1%}", "{accuracy + 0.1:.1%}", "last accuracy")],
    "prediction": [("prepare(image, size).unsq", "prepare(image, 48).unsq", "your predict.py prints")],
    "cycle": [
        ("warmup=0.3, div=5", "warmup=0.3, div=25", "Look at the cycle's warm-up and at `div`"),
        ("cycle(position, warmup, 0.95, 0.85, 0.95)", "0.9", "is constant"),
    ],
    "no eval": [("return model.eval(), saved", "return model, saved", "predict.py runs the model in training mode")],
    "typo": [("self.head(pooled)", "self.haed(pooled)", "train.py, `return self.haed(pooled)")],
    "syntax": [("def main() -> None:", "def main() -> None", "Python cannot read line")],
    "option": [('"--workers"', '"--processes"', "unrecognized arguments: --workers")],
}


def verdict_on(changes, sample, folder):
    files = dict(finished_scripts())
    for right, wrong, *_ in changes:
        assert any(right in text for text in files.values()), right
        files = {name: text.replace(right, wrong) for name, text in files.items()}
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    photos = find_photos(sample)[::25]
    return prove_script(folder / "train.py", photos, folder / "predict.py", epochs=1, batch_size=4)


@pytest.mark.parametrize("case", MISTAKES)
def test_each_mistake_gets_its_own_sentence(case, sample, tmp_path):
    verdict = verdict_on(MISTAKES[case], sample, tmp_path)
    assert len(verdict.differences) == len(MISTAKES[case]), verdict
    for _, _, words in MISTAKES[case]:
        assert any(words in sentence for sentence in verdict.differences), verdict


def test_a_file_that_is_written_otherwise_passes_and_leaves_nothing_changed(sample, tmp_path):
    by_hand = "-model(images).log_softmax(dim=1)[range(len(targets)), targets].mean()"
    changes = [
        ("PhotoClassifier", "Net"),
        ("torch.manual_seed(0)", "torch.manual_seed(7)"),
        ("loss_func(model(images.to(device)), targets.to(device))", by_hand),
        ("            optimizer.zero_grad()\n", ""),
        (
            "            loss.backward()",
            "            optimizer.zero_grad(set_to_none=False)\n            loss.backward()",
        ),
        ("DataLoader(valid_set, args.batch_size", "DataLoader(valid_set, 1"),
        ("valid loss {valid_loss:.4f}, accuracy {accuracy:.1%}", "{valid_loss:.2f}\\n{accuracy:.3f}"),
    ]
    state, backward = torch.get_rng_state(), torch.autograd.backward
    verdict = verdict_on(changes, sample, tmp_path)
    assert verdict.same and verdict.max_difference <= 1e-10, verdict
    assert torch.equal(state, torch.get_rng_state()) and torch.autograd.backward is backward
    assert sorted(path.name for path in tmp_path.iterdir()) == ["predict.py", "train.py"]
