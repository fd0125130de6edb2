"""Downloads, against a server on this machine."""

import hashlib
import io
import shutil
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from rawtorch.course.lesson import start_lesson
from rawtorch.data.known import SOURCES, DownloadError, Source, known_folder


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Serve an archive of one file as the data set `pets`, and return the archive's path."""
    (tmp_path / "site").mkdir()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site"))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    monkeypatch.setenv("RAWTORCH_CACHE", str(tmp_path / "cache"))

    def serve(member):
        path = tmp_path / "site" / "pets.tar.gz"
        with tarfile.open(path, "w:gz") as archive:
            entry = tarfile.TarInfo(member)
            entry.size = 5
            archive.addfile(entry, io.BytesIO(b"photo"))
        archives = {f"http://127.0.0.1:{server.server_port}/{path.name}": hashlib.sha256(path.read_bytes()).hexdigest()}
        monkeypatch.setitem(SOURCES, "pets", Source(1, archives, shutil.move))
        return path

    yield serve
    server.shutdown()
    server.server_close()


def test_a_cut_download_is_not_kept_and_a_whole_one_is_fetched_once(publish, tmp_path, capsys):
    archive = publish("images/cat_1.jpg")
    whole = archive.read_bytes()
    archive.write_bytes(whole[:-20])
    with pytest.raises(DownloadError, match="damaged"):
        known_folder("pets")
    assert not any((tmp_path / "cache" / "data").iterdir())

    archive.write_bytes(whole)
    known_folder("pets")
    archive.unlink()
    assert (known_folder("pets") / "cat_1.jpg").read_bytes() == b"photo" and "1 MB" in capsys.readouterr().err


def test_an_archive_cannot_write_outside_its_folder(publish, tmp_path):
    publish("../../escaped.jpg")
    with pytest.raises(DownloadError):
        known_folder("pets")
    assert not list(tmp_path.rglob("escaped.jpg"))


def test_a_lesson_goes_on_with_the_sample_when_its_download_fails(publish, capsys):
    publish("images/cat_1.jpg").unlink()
    assert start_lesson("pets").data == "sample" and "goes on with" in capsys.readouterr().err


def test_fastais_copy_of_pets_is_used_as_it_is(publish, tmp_path, monkeypatch):
    publish("images/cat_1.jpg").unlink()
    monkeypatch.setenv("FASTAI_HOME", str(tmp_path))
    (tmp_path / "data" / "oxford-iiit-pet" / "images").mkdir(parents=True)
    assert known_folder("pets") == tmp_path / "data" / "oxford-iiit-pet" / "images"
