"""A photo predicts as its plain RGB twin does, however it was saved."""

import io
import json
import os
import shutil
import struct
import subprocess
import sys
import zlib

import numpy as np
import pytest
from conftest import TINY_OPTIONS, refusal
from PIL import Image, ImageCms

import rawtorch
from rawtorch.data.images import to_rgb
from rawtorch.reading.files import list_photos

# For each EXIF orientation, what a camera does to an upright picture before storing it.
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture
def photo(sample):
    return rawtorch.open_image(sample / "triangle_1.jpg")


def gap(path, twin):
    """The mean difference in levels between a file as rawtorch reads it and a picture."""
    opened = rawtorch.open_image(path)
    assert (opened.mode, opened.size) == ("RGB", twin.size)
    return np.abs(np.asarray(opened, float) - np.asarray(twin.convert("RGB"), float)).mean()


@pytest.mark.parametrize("orientation", STORED)
@pytest.mark.parametrize("extension", ["jpg", "png", "webp", "tiff", "avif", "heic"])
def test_orientations(photo, tmp_path, extension, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    path = tmp_path / f"turned.{extension}"
    photo.transpose(STORED[orientation]).save(
        path, exif=exif.tobytes(), **{} if extension == "tiff" else {"quality": 98}
    )
    assert gap(path, photo) < 3


@pytest.mark.parametrize("mode, extension", [("L", "png"), ("P", "gif"), ("1", "bmp"), ("CMYK", "tiff"), ("P", "png")])
def test_modes(photo, tmp_path, mode, extension):
    photo.convert(mode).save(tmp_path / f"photo.{extension}")
    assert gap(tmp_path / f"photo.{extension}", photo.convert(mode)) == 0


def test_an_odd_exif_tag_does_no_harm_and_a_photo_is_turned_once(photo, tmp_path):
    orientation, text_for_a_number = struct.pack("<HHIHH", 274, 3, 1, 6, 0), struct.pack("<HHI4s", 296, 2, 3, b"in")
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, 2) + orientation + text_for_a_number + bytes(4)
    photo.transpose(STORED[6]).save(tmp_path / "odd.jpg", exif=exif, quality=98)
    assert gap(tmp_path / "odd.jpg", photo) < 3
    assert to_rgb(rawtorch.open_image(tmp_path / "odd.jpg")).size == photo.size


def test_a_picture_one_pixel_high_goes_through_a_whole_job(cli, shapes, photo, tmp_path):
    folder = shutil.copytree(shapes, tmp_path / "photos" / "train")
    (folder.parent / "valid" / "disc").mkdir(parents=True)
    photo.resize((600, 1)).save(folder.parent / "valid" / "disc" / "divider.png")
    assert cli("train", folder.parent, "--out", tmp_path / "model", *TINY_OPTIONS)[0] == 0


def test_cmyk_jpeg(photo, tmp_path):
    photo.convert("CMYK").save(tmp_path / "print.jpg", quality=98)
    assert gap(tmp_path / "print.jpg", photo) < 3


@pytest.mark.parametrize("extension, dtype", [("png", "<u2"), ("tiff", "<u2"), ("tiff", ">u2")])
def test_sixteen_bits_are_scaled(photo, tmp_path, extension, dtype):
    grey = photo.convert("L")
    Image.fromarray((np.asarray(grey).astype(np.uint16) * 257).astype(dtype)).save(tmp_path / f"deep.{extension}")
    assert gap(tmp_path / f"deep.{extension}", grey) == 0


def test_colours_hidden_by_transparency_stay_hidden(photo, tmp_path):
    for name, hidden in (("red", (255, 0, 0, 0)), ("blue", (0, 0, 255, 0))):
        cutout = photo.convert("RGBA")
        cutout.paste(hidden, (0, 0, 30, 30))
        cutout.save(tmp_path / f"{name}.png")
    photo.paste("white", (0, 0, 30, 30))
    assert gap(tmp_path / "red.png", photo) == gap(tmp_path / "blue.png", photo) == 0


@pytest.mark.parametrize("kind", ["PNG", "WEBP", "MPO"])
def test_the_first_of_several_frames(photo, tmp_path, kind):
    options = {"quality": 98} if kind in ("WEBP", "MPO") else {}
    photo.save(tmp_path / "frames.jpg", kind, save_all=True, append_images=[Image.new("RGB", photo.size)], **options)
    assert gap(tmp_path / "frames.jpg", photo) < 3


def test_an_srgb_profile_changes_nothing(photo, tmp_path):
    photo.save(tmp_path / "tagged.png", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    assert gap(tmp_path / "tagged.png", photo) == 0


def test_any_name_predicts_the_same(cli, model_folder, sample, tmp_path):
    names = ["a b,c.JPG", "Größe 猫.jpeg", "=1+1.png", "$x$.JfIf", 'quo"te.jpg', "line\nbreak.jpg"]
    for name in names:
        shutil.copy(sample / "disc_1.jpg", tmp_path / name)
    predictions = json.loads(cli("predict", model_folder, tmp_path, "--json")[1])["predictions"]
    assert len(predictions) == len(names)
    assert [p["confidence"] for p in predictions] == pytest.approx(
        [predictions[0]["confidence"]] * len(names), abs=1e-5
    )


def test_clutter_is_neither_photo_nor_class_and_links_are_followed_once(shapes, place, tmp_path):
    folder = shutil.copytree(shapes, tmp_path / "photos")
    for name in (".hidden/1.jpg", "disc/.ipynb_checkpoints/1.jpg", "__MACOSX/disc/._1.jpg", "disc/._1.jpg"):
        place("square_1", folder / name)
    for name in ("disc/Thumbs.db", "docs/readme.pdf"):
        place("square_1", folder / name)
    place("square_2", tmp_path / "elsewhere" / "1.jpg")
    (folder / "square").symlink_to(tmp_path / "elsewhere")
    (folder / "disc" / "loop").symlink_to(folder)
    assert len(list_photos(folder)) == 37
    assert rawtorch.check(folder)["classes"] == ["cross", "disc", "square", "triangle"]


@pytest.fixture
def with_damage(shapes, tmp_path):
    folder = shutil.copytree(shapes, tmp_path / "photos")
    whole = (folder / "disc" / "1.jpg").read_bytes()
    for name, content in {"cut.jpg": whole[: len(whole) // 2], "empty.png": b"", "page.jpg": b"<html>404"}.items():
        (folder / "disc" / name).write_bytes(content)
    return folder


def test_damaged_files_are_left_out_and_named_before_training(cli, with_damage, tmp_path):
    status, out, err = cli("train", with_damage, "--out", tmp_path / "model", "--json", *TINY_OPTIONS)
    results = json.loads(out)
    assert status == 0 and results["n_damaged"] == 3 and results["n_train"] == results["n_valid"] == 36
    assert all(err.index(name) < err.index("Training") for name in ("cut.jpg", "empty.png", "page.jpg"))


def test_predict_goes_on_past_damage_and_fails(cli, model_folder, with_damage):
    status, out, err = cli("predict", model_folder, with_damage / "disc")
    assert status == 1 and len(out.splitlines()) == 13 and "cut.jpg" in err
    assert "page.jpg" in refusal(cli("predict", model_folder, with_damage / "disc" / "page.jpg"))


def blank_png(width, height):
    """A PNG that claims a size, and has almost no pixels."""
    content = io.BytesIO()
    Image.new("RGB", (1, 1)).save(content, "PNG")
    png = content.getvalue()
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_200_megapixels_work_and_far_more_is_refused_under_a_memory_cap(model_folder, photo, tmp_path):
    photo.convert("L").resize((16320, 12240), Image.Resampling.NEAREST).save(tmp_path / "phone.jpg")
    (tmp_path / "bomb.png").write_bytes(blank_png(60_000, 60_000))
    capped = "import resource, sys; resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30))"
    script = f"{capped}; from rawtorch.cli import main; sys.exit(main(sys.argv[1:]))"
    command = [sys.executable, "-c", script, "predict", model_folder, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ)
    assert done.returncode == 1 and "phone.jpg" in done.stdout
    assert "bomb.png" in done.stderr and "megapixels" in done.stderr and "Warning" not in done.stderr
