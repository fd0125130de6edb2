"""A run that is killed, interrupted or out of disk ends, when resumed, as an unbroken one does."""

import errno
import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from unittest.mock import Mock

import pytest
import torch
from conftest import TINY_OPTIONS, refusal, same_weights

import rawtorch
from rawtorch.saving.checkpoints import Checkpoint, Progress
from rawtorch.training.loop import EpochResult
from rawtorch.workflows import cross_validation, planning, runs

RUN = [*TINY_OPTIONS, "--epochs", "4", "--batch-size", "4", "--no-report"]


def stop_after(words, how, *arguments):
    """Start a command, send it a signal once it has printed `words`, and return the rest of what it prints."""
    command = [sys.executable, "-m", "rawtorch", *map(str, arguments)]
    heed_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a background job's children ignore it
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True, "preexec_fn": heed_ctrl_c}
    with subprocess.Popen(command, **options) as process:
        assert any(words in line for line in process.stderr)
        os.killpg(process.pid, how)
        rest = process.stderr.read()
    assert process.returncode != 0
    return rest


@pytest.mark.parametrize(
    "job, words, how",
    [
        (["train", "--head", "fastai", "--mix", "both"], "epoch 1:", signal.SIGKILL),
        (["train", "--batch-augment"], "epoch 2:", signal.SIGINT),
        (["cv", "--folds", "2"], "Fold 2", signal.SIGKILL),
    ],
    ids=["kill", "Ctrl-C", "cv"],
)
def test_resuming_gives_the_weights_of_an_unbroken_run(cli, shapes, tmp_path, job, words, how):
    command = [*job, shapes, *RUN, "--out"]
    assert cli(*command, tmp_path / "unbroken")[0] == 0
    assert "Traceback" not in stop_after(words, how, *command, tmp_path / "broken", "--workers", 2)
    assert not (tmp_path / "broken").exists()

    assert "--resume" in refusal(cli(*command, tmp_path / "broken"))
    assert "lr was" in refusal(cli(*command, tmp_path / "broken", "--resume", "--lr", 0.1))
    assert cli(*command, tmp_path / "broken", "--resume")[0] == 0
    assert same_weights(tmp_path / "broken", tmp_path / "unbroken") and not (tmp_path / "broken.checkpoint").exists()
    assert "finished already" in cli(*command, tmp_path / "broken", "--resume")[2]


def test_a_full_disk_loses_nothing_and_changed_data_is_refused(cli, shapes, model_folder, tmp_path, monkeypatch):
    photos = shutil.copytree(shapes, tmp_path / "photos")
    command = ["train", photos, *RUN, "--resume", "--out"]
    assert cli(*command, tmp_path / "unbroken")[0] == 0  # with no checkpoint, --resume starts afresh
    shutil.copytree(model_folder, tmp_path / "broken")  # an older model, which the run is to replace

    def full_once_there_is_a_checkpoint(descriptor):
        if any(tmp_path.glob("broken.checkpoint/*.pt")):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full_once_there_is_a_checkpoint)
        assert "space" in refusal(cli(*command, tmp_path / "broken", "--overwrite"))
    assert same_weights(tmp_path / "broken", model_folder)
    (photos / "disc" / "1.jpg").rename(photos / "cross" / "moved.jpg")
    assert "photos or their labels" in refusal(cli(*command, tmp_path / "broken"))
    (photos / "cross" / "moved.jpg").rename(photos / "disc" / "1.jpg")
    assert cli(*command, tmp_path / "broken")[0] == 0
    assert same_weights(tmp_path / "broken", tmp_path / "unbroken")


def test_a_disk_that_fills_in_the_middle_of_a_checkpoint_leaves_the_last_one(tmp_path):
    resource, checkpoint = pytest.importorskip("resource"), Checkpoint(tmp_path, {})
    checkpoint.save(Progress(weights={"weight": torch.ones(3)}))
    usual, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10**6, most))
    try:
        with pytest.raises(OSError, match="too large"):
            checkpoint.save(Progress(weights={"weight": torch.ones(10**6)}))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, (usual, most))
    assert len(checkpoint.load().weights["weight"]) == 3 and list(tmp_path.iterdir()) == [checkpoint.path]


def test_a_resumed_run_keeps_its_plan_whatever_the_rules_have_become(cli, shapes, tmp_path, monkeypatch):
    photos = shutil.copytree(shapes, tmp_path / "photos")
    command = ["cv", photos, *RUN, "--epochs", 1, "--folds", 2, "--resume", "--out"]
    assert cli(*command, tmp_path / "unbroken")[0] == 0
    with monkeypatch.context() as patch:
        patch.setattr(cross_validation, "predict_after", Mock(side_effect=KeyboardInterrupt))
        assert cli(*command, tmp_path / "broken")[0] == 130

    for path in photos.glob("*/*.jpg"):  # which also lists them in another order
        path.rename(path.with_stem(path.stem[::-1] + "x"))
    for module, rule in ((planning, "split_with_folds"), (runs, "choose_input"), (runs, "needs_class_weights")):
        monkeypatch.setattr(module, rule, Mock(side_effect=AssertionError("decided again")))
    assert cli(*command, tmp_path / "broken")[0] == 0
    assert same_weights(tmp_path / "broken", tmp_path / "unbroken")


def test_a_nan_loss_stops_with_advice_and_keeps_the_last_good_model(cli, shapes, model_folder, tmp_path):
    message = refusal(cli("train", shapes, "--out", tmp_path / "model", *RUN, "--lr", "1e12", "--optimizer", "sgd"))
    assert "--lr" in message and not (tmp_path / "model").exists()
    assert same_weights(tmp_path / "model.checkpoint" / "last-good", model_folder)


def test_a_killed_search_goes_on_with_the_trials_of_an_unbroken_one(cli, shapes, tmp_path):
    command = ["search", shapes, *TINY_OPTIONS, "--epochs", 1, "--trials", 3, "--no-report", "--out"]
    assert cli(*command, tmp_path / "unbroken")[0] == 0
    stop_after("Trial 1 of", signal.SIGKILL, *command, tmp_path / "broken")
    status, _, err = cli(*command, tmp_path / "broken")
    assert status == 0 and "Trial 1 of" not in err
    assert (tmp_path / "broken" / "trials.csv").read_text() == (tmp_path / "unbroken" / "trials.csv").read_text()
    assert rawtorch.load(tmp_path / "broken" / "model").recipe == rawtorch.load(tmp_path / "unbroken" / "model").recipe


def test_one_job_never_resumes_over_anothers_checkpoints(cli, shapes, tmp_path):
    folds = Checkpoint(tmp_path / "model.checkpoint", {"format": 3, "folds": 5}, name="fold-1")
    folds.save(Progress())
    assert "folds was 5" in refusal(cli("train", shapes, *RUN, "--out", tmp_path / "model", "--resume"))
    assert folds.path.exists()


def test_a_new_loader_goes_on_with_the_order_of_the_epoch_to_start_at():
    def labels_met(*runs):
        model, met = torch.nn.Linear(1, 8), []
        loaders = rawtorch.make_loaders(*[[(torch.zeros(1), number) for number in range(8)]] * 2, batch_size=8)
        for start, n_epochs in runs:
            list(
                rawtorch.epochs(model, *loaders, lambda _, y: met.append(y.tolist()) or torch.ones(()), n_epochs, start)
            )
        return met

    assert labels_met((2, 1)) == labels_met((0, 3))[2:] != labels_met((0, 1))


def test_a_gpu_saves_its_first_epoch_and_then_one_every_half_minute():
    def saved(device, seconds):
        history = [EpochResult(epoch, 1.0, 1.0, {}, seconds) for epoch in range(9)]
        return [n for n in range(9) if Progress(history[: n + 1]).is_worth_saving(torch.device(device))]

    assert saved("cuda", seconds=8) == [0, 3, 7]
    assert saved("cuda", seconds=40) == saved("cpu", seconds=8) == list(range(9))
