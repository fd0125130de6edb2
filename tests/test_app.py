"""The app's answers and its server, without a browser."""

import shutil
import socket
from pathlib import Path

import httpx
import numpy as np
from conftest import TINY, refusal
from PIL import Image

import rawtorch
from rawtorch.workflows import serving
from rawtorch.workflows.serving import answer_for


def test_an_answer_is_that_of_predict(cli, model_folder, shapes):
    classifier, photo = rawtorch.load(model_folder), shapes / "disc" / "1.jpg"
    answer, (prediction,) = answer_for(classifier, photo, str(photo)), classifier.predict(photo)
    assert answer["title"] == prediction.label
    assert list(answer["csv"].values()) == cli("predict", model_folder, photo)[1].splitlines()
    assert answer_for(classifier, photo, '=a"<b>.jpg')["csv"]["row"].startswith('"\'=a""<b>.jpg",')


def test_an_unfamiliar_photo_gets_no_label_and_a_damaged_file_a_sentence(shapes, tmp_path):
    classifier = rawtorch.train(shapes, **TINY | {"size": 64})  # at 32 pixels, noise has the features of a shape
    Image.fromarray(np.random.default_rng(0).integers(0, 2, (64, 64), np.uint8) * 255).save(tmp_path / "noise.png")
    answer = answer_for(classifier, tmp_path / "noise.png", "noise.png")
    assert answer["title"] == "Unlike the training photos" and answer["csv"]["row"].endswith(",true")
    assert not any(name in answer["title"] + answer["detail"] for name in classifier.classes)
    (tmp_path / "broken.jpg").write_text("no photo")
    assert answer_for(classifier, tmp_path / "broken.jpg", "broken.jpg")["detail"].startswith("Cannot read this file: ")


def test_the_command_listens_on_loopback_and_serves_no_file(cli, model_folder, shapes, tmp_path, monkeypatch):
    monkeypatch.setenv("GRADIO_TEMP_DIR", str(tmp_path))
    monkeypatch.setattr(serving, "MOST_MEGABYTES", 1)
    photo = shapes / "disc" / "1.jpg"
    of_another_app = shutil.copy(photo, tmp_path / "other.jpg")
    visited = []

    def visit(demo):
        with httpx.Client(base_url=demo.local_url + "gradio_api", trust_env=False) as client:

            def ask(path):
                call = {"fn_name": "answer", "session_hash": "a", "data": {"path": str(path), "name": "a.jpg"}}
                return client.post("component_server/", json=call | {"component_id": min(demo.blocks)}).json()

            assert demo.server.servers[0].sockets[0].getsockname()[0] == "127.0.0.1" and not demo.share
            assert client.post("upload", files={"files": ("a.jpg", bytes(10**6 + 1))}).status_code == 413
            (upload,) = client.post("upload", files={"files": ("a.jpg", photo.read_bytes())}).json()
            for path in (upload, of_another_app, model_folder / "config.json"):
                assert client.get(f"file={path}").status_code == client.get(f"file/{path}").status_code == 403
            assert ask(upload)["title"] == "disc" and not Path(upload).exists()
            assert "pictures" not in ask(of_another_app) and of_another_app.exists()
        visited.append(demo.local_url)
        demo.close()

    monkeypatch.setattr("gradio.Blocks.block_thread", visit)
    status, out, said = cli("app", model_folder, "--no-open")
    assert (status, out) == (0, "") and visited[0] in said


def test_a_taken_port_and_a_missing_gradio_each_get_a_sentence(cli, model_folder, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in refusal(cli("app", model_folder, "--no-open", "--port", taken.getsockname()[1]))
    monkeypatch.setattr(serving, "find_spec", lambda name: None)
    assert "pip install" in refusal(cli("app", model_folder))
