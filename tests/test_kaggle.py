"""Kaggle's own client, against a stand-in server on this machine."""

import io
import json
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rawtorch import InputError
from rawtorch.course.competitions import kaggle_folder, submit


class StandIn(BaseHTTPRequestHandler):
    def answer(self, content, kind="application/json", status=200, **headers):
        self.send_response(status)
        headers |= {"Content-Type": kind, "Content-Length": len(content), "Last-Modified": self.date_time_string()}
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_GET(self):
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            archive.writestr("train.csv", "image_id,label\n")
        self.answer(content.getvalue(), "application/zip")

    def do_POST(self):
        call, body = self.path.rpartition("/")[2], self.rfile.read(int(self.headers["Content-Length"]))
        self.server.calls.append((call, body))
        if b"closed" in body:
            self.answer(b"{}", status=403)
        elif call.startswith("Download"):
            self.answer(b"", status=302, Location="/files.zip")
        else:
            upload = {"token": "t", "createUrl": f"http://127.0.0.1:{self.server.server_port}/upload"}
            self.answer(json.dumps(upload if call == "StartSubmissionUpload" else {"message": "Received"}).encode())

    do_PUT = do_POST


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """What the server has been asked. Every address that the client knows leads to it."""
    from kagglesdk import kaggle_env

    server = ThreadingHTTPServer(("127.0.0.1", 0), StandIn)
    server.calls = []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    for environment in kaggle_env.KaggleEnv:
        monkeypatch.setitem(kaggle_env._env_to_endpoint, environment, f"http://127.0.0.1:{server.server_port}")
    monkeypatch.delenv("KAGGLE_API_TOKEN", raising=False)
    for name in ("HOME", "KAGGLE_CONFIG_DIR", "RAWTORCH_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("KAGGLE_USERNAME", "KAGGLE_KEY"):
        monkeypatch.setenv(name, "test")
    yield server.calls
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", ["paddy", "owner/lions"])
def test_a_download_happens_once_and_submits_nothing(calls, name, capsys):
    assert (kaggle_folder(name) / "train.csv").read_text() == "image_id,label\n"
    kaggle_folder(name)
    assert len(calls) == 1 and calls[0][0].startswith("Download") and "\r" not in capsys.readouterr().err


def test_a_refused_download_names_the_rules_and_leaves_nothing(calls, tmp_path):
    with pytest.raises(InputError, match="accept the rules"):
        kaggle_folder("closed")
    assert not any((tmp_path / "data" / "kaggle").iterdir())


def test_submitting_sends_the_file(calls, tmp_path):
    (tmp_path / "submission.csv").write_bytes(b"image_id,label\n0007,blast\n")
    assert submit("paddy", tmp_path / "submission.csv", "first try") == "Received"
    assert dict(calls)["upload"] == b"image_id,label\n0007,blast\n" and b"first try" in dict(calls)["CreateSubmission"]


@pytest.mark.parametrize("in_notebook", [False, True])
def test_without_a_token_there_is_a_sentence(calls, monkeypatch, in_notebook):
    for name in ("KAGGLE_USERNAME", "KAGGLE_KEY"):
        monkeypatch.delenv(name)
    monkeypatch.setattr("builtins.exit", sys.exit, raising=False)
    if in_notebook:
        monkeypatch.delattr("builtins.exit")
    with pytest.raises(InputError, match="not signed in.*token"):
        kaggle_folder("paddy")
