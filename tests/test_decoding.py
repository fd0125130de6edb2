"""Deep, transparent and profiled files look as they should, in training and in prediction."""

import io
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pictures
import pytest
from conftest import TINY
from pictures import save, save_deep_colour, save_with_profile
from PIL import Image, TiffImagePlugin

import rawtorch
from rawtorch.data.images import to_rgb
from rawtorch.reading.photos import read_photos
from rawtorch.saving.old_formats.framing import decoding_of_version

OPTIONS = TINY | {"report": False}
VERSION_1_FOLDER = Path(__file__).parent / "fixtures" / "model-v1"


@pytest.fixture(scope="module")
def photo():
    return pictures.landscape(np.random.default_rng(0)).crop((0, 0, 20, 15)).resize((80, 60))


def gap(image, twin):
    return np.abs(np.asarray(image, float) - np.asarray(twin.convert("RGB"), float)).max()


def deep_grey(black, white, dtype):
    def write(levels, path):
        values = black + levels / 255 * (white - black)
        return save(Image.fromarray(values.astype(dtype)), path.with_suffix(".png" if dtype == "u2" else ".tif"))

    return write


# Each stores 8-bit levels in a deep file.
DEEP = {
    "10 bits": deep_grey(0, 1023, "u2"),
    "12 bits": deep_grey(0, 4095, "u2"),
    "12 bits in colour": lambda levels, path: save_deep_colour(np.dstack([levels / 255 * 4095] * 3), path),
    "a narrow band": deep_grey(29_000, 31_000, "u2"),
    "signed": deep_grey(-1000, 3000, "i4"),
    "floats to 1": deep_grey(0, 1, "f4"),
    "floats to 255": deep_grey(0, 255, "f4"),
    "tiny floats": deep_grey(-0.001, 0.001, "f4"),
}


@pytest.mark.parametrize("kind", DEEP)
def test_deep_files_share_one_range_in_training_and_prediction(tmp_path, kind):
    rng, twins = np.random.default_rng(0), {}
    for number in range(20):  # the label is the brightness alone, which a range for each photo would hide
        pattern = np.asarray(pictures.landscape(rng, (48, 48)).convert("L"), float)
        levels = np.interp(pattern, [80, 160], [135, 255] if number % 2 else [0, 120]).round()
        path = DEEP[kind](levels, tmp_path / "photos" / ("bright" if number % 2 else "dim") / f"{number}.png")
        twins[path] = Image.fromarray(levels.astype(np.uint8))
    assert read_photos(tmp_path / "photos").copies == []
    rawtorch.train(tmp_path / "photos", tmp_path / "model", valid_share=0.2, **OPTIONS)

    classifier = rawtorch.load(tmp_path / "model")
    assert all(gap(classifier.preprocessing.read(path), twin) <= 1 for path, twin in twins.items())
    path = next(iter(twins))
    with Image.open(path) as image:
        predictions = classifier.predict([path, path.read_bytes(), image])
    assert all(p.probabilities == pytest.approx(predictions[0].probabilities, abs=1e-5) for p in predictions)
    assert rawtorch.evaluate(classifier, tmp_path / "photos")["n_trained_on"] == 16


def test_gaps_stuck_pixels_and_a_stray_file_do_not_set_the_range(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(100):
        values = rng.uniform(0, 4000 if number else 60_000, (64, 64)).astype(np.float32)
        values[0, :3] = np.nan, np.inf, 1e9
        save(Image.fromarray(values), tmp_path / "ab"[number % 2] / f"{number}.tif")
    assert read_photos(tmp_path).photos[0].decoding.float_range == (0, 4095)


@pytest.mark.parametrize("value", [0, 0.5, -3, np.nan])
def test_a_blank_deep_image_is_blank(value):
    assert len(to_rgb(Image.fromarray(np.full((4, 4), value, np.float32))).getcolors()) == 1


def test_deep_colour_keeps_its_transparency(photo, tmp_path):
    values = np.dstack([np.asarray(photo) / 255 * 4095, np.full((60, 80), 65535)])
    values[:10, :10, 3] = 0
    twin = photo.copy()
    twin.paste("white", (0, 0, 10, 10))
    assert gap(rawtorch.open_image(save_deep_colour(values, tmp_path / "cutout.png")), twin) <= 1


def save_pages(pages, path):
    """A TIFF of these images, each with the tags that its `info` has."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with TiffImagePlugin.AppendingTiffWriter(path, new=True) as file:
        for page in pages:
            page.save(file, "TIFF", tiffinfo=page.info.get("tags", {}))
            file.newFrame()
    return path


def marked(image, kind):
    """A page that says that it is a preview (1) or a mask (4)."""
    page = image.copy()
    page.info["tags"] = {254: kind}
    return page


def test_pages_are_channels_and_previews_are_left_out(photo, tmp_path):
    red, green, blue = photo.split()
    two = Image.merge("RGB", [red, green, Image.new("L", photo.size)])
    cases = [
        ([red, green, blue], photo),
        ([red, green], two),
        ([red, photo.reduce(4), green, blue, red.reduce(2)], photo),
        ([photo.reduce(4), photo], photo),
        ([photo, marked(photo.resize((70, 50)), 1), marked(red.convert("1"), 4)], photo),
    ]
    for number, (pages, twin) in enumerate(cases):
        path = save_pages(pages, tmp_path / "ab"[number % 2] / f"{number}.tif")
        with Image.open(path) as image:
            assert gap(rawtorch.open_image(path), twin) == gap(to_rgb(image), twin) == image.tell() == 0
        assert gap(rawtorch.open_image(path, None, decoding_of_version(2, [path])), pages[0]) == 0
    assert {found.size for found in read_photos(tmp_path).photos} == {photo.size}


def test_pages_that_are_no_channels_are_refused_and_other_frames_give_the_first(photo, tmp_path):
    grey = photo.convert("L")
    for pages in ([grey] * 4, [photo] * 2, [grey.convert("1")] * 2, [grey, grey.resize((70, 60))]):
        with pytest.raises(rawtorch.InputError, match=f"stack.tif: it has {len(pages)} pages"):
            rawtorch.open_image(save_pages(pages, tmp_path / "stack.tif"))
    for name in ("film.gif", "stereo.mpo"):
        path = save(photo, tmp_path / name, save_all=True, append_images=[photo.rotate(180)])
        with Image.open(path) as image:
            assert image.n_frames == 2 and gap(rawtorch.open_image(path), image) == 0


def test_a_label_that_is_only_on_a_dim_second_page_is_learned(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(30):
        shape = ("ring", "cross")[number % 2]
        bright = np.asarray(pictures.landscape(rng, (64, 64)).convert("L"), np.uint16) * 250
        dim = np.asarray(pictures.drawing(rng, shape, "white").getchannel("A").resize((64, 64)), np.uint16) // 3
        path = save_pages(map(Image.fromarray, (bright, dim)), tmp_path / "photos" / shape / f"{number}.tif")
    results = rawtorch.train(tmp_path / "photos", tmp_path / "model", **OPTIONS | {"size": 64}).results
    assert results["accuracy"] >= 0.9
    classifier = rawtorch.load(tmp_path / "model")
    assert np.asarray(classifier.preprocessing.read(path))[..., 1].max() >= 85  # 0 on the first page's range
    assert [prediction.label for prediction in classifier.predict([path, path.read_bytes()])] == [shape] * 2


@pytest.mark.parametrize("order", "<>")
def test_deep_colour_in_planes(photo, tmp_path, order):
    planes = (np.asarray(photo).transpose(2, 0, 1) / 255 * 4095).round().astype(f"{order}u2")
    size = planes[0].nbytes
    tags = TiffImagePlugin.ImageFileDirectory_v2(prefix=b"II" if order == "<" else b"MM")
    tags.update({256: 80, 257: 60, 258: (16,) * 3, 262: 2, 273: (0, size, 2 * size), 277: 3, 279: (size,) * 3, 284: 2})
    (tmp_path / "planes.tif").write_bytes(
        tags.prefix + struct.pack(f"{order}HI", 42, 8) + tags.tobytes(8) + planes.tobytes()
    )
    assert gap(rawtorch.open_image(tmp_path / "planes.tif"), photo) <= 1


def test_white_drawings_score_as_black_ones_do(tmp_path):
    for ink in ("white", "black"):
        rng = np.random.default_rng(0)
        for number in range(60):
            shape = ("ring", "cross")[number % 2]
            save(pictures.drawing(rng, shape, ink), tmp_path / ink / shape / f"{number}.png")
        results = rawtorch.train(tmp_path / ink, **OPTIONS | {"size": 64}).results
        assert results["n_valid"] >= 10 and results["accuracy"] == 1


@pytest.mark.parametrize("extension", ["png", "jpg", "webp", "tiff", "avif", "heic"])
def test_a_colour_profile_is_applied_once(photo, tmp_path, extension):
    options = {} if extension == "tiff" else {"quality": 100}
    image = rawtorch.open_image(save_with_profile(photo, tmp_path / f"photo.{extension}", **options))
    assert np.abs(np.asarray(image, float) - np.asarray(photo)).mean() < 3
    assert (
        gap(to_rgb(image), image) == 0 and gap(Image.open(tmp_path / f"photo.{extension}").convert("RGB"), photo) > 40
    )


def test_a_profile_leaves_transparency_alone(photo, tmp_path):
    cutout = photo.convert("RGBA")
    cutout.paste((9, 9, 9, 0), (0, 0, 10, 10))
    assert gap(rawtorch.open_image(save_with_profile(cutout, tmp_path / "cutout.png")), to_rgb(cutout)) <= 1


@pytest.mark.parametrize(
    "mode, profile", [("RGB", b"not a profile"), ("L", pictures.swapping_profile())], ids=["RGB", "L"]
)
def test_a_profile_that_does_not_fit_is_ignored(photo, tmp_path, mode, profile):
    path = save(photo.convert(mode), tmp_path / "photo.png", icc_profile=profile)
    assert gap(rawtorch.open_image(path), photo.convert(mode)) == 0


def test_a_version_1_folder_decodes_as_it_did(photo, tmp_path):
    classifier = rawtorch.load(VERSION_1_FOLDER)
    classifier.save(tmp_path / "again")
    levels = np.asarray(photo.convert("L"), np.uint16)
    profiled = save_with_profile(photo, tmp_path / "profiled.png")
    white = pictures.drawing(np.random.default_rng(0), "ring", "white")
    twins = {
        profiled: Image.fromarray(np.asarray(photo)[..., [1, 0, 2]]),
        save(white, tmp_path / "white.png"): Image.new("RGB", white.size, "white"),
        save(Image.fromarray(levels * 16), tmp_path / "12.png"): Image.fromarray(np.rint(levels * 16 / 257)),
        save(Image.fromarray(levels + 1.0), tmp_path / "floats.tif"): Image.new("RGB", photo.size, "white"),
        save_deep_colour(np.asarray(photo, np.uint16) * 16, tmp_path / "colour.png"): photo.point(lambda v: v // 16),
    }
    for old in (classifier, rawtorch.load(tmp_path / "again")):
        for path, twin in twins.items():
            with Image.open(path) as image:
                assert gap(old.preprocessing.read(path), twin) == gap(old.preprocessing.convert(image), twin) == 0


def test_a_damaged_heic_photo_is_found_behind_its_whole_thumbnail(shapes, tmp_path):
    stored = io.BytesIO()
    pictures.landscape(np.random.default_rng(0), (400, 400)).save(stored, "HEIF", thumbnails=[160])
    content = bytearray(stored.getvalue())
    start = content.index(b"mdat") + 4
    content[start : start + 200] = b"\xff" * 200  # the photo's data comes first, and then the thumbnail's
    for label in ("disc", "cross"):
        save(rawtorch.open_image(shapes / label / "1.jpg"), tmp_path / label / "1.png")
    (tmp_path / "disc" / "damaged.heic").write_bytes(content)
    with Image.open(tmp_path / "disc" / "damaged.heic") as image:
        assert image.draft(None, (128, 128)) and image.convert("RGB").size == (160, 160)
    assert "damaged.heic" in "".join(rawtorch.check(tmp_path)["damaged"])


CAPPED = """
import resource, sys, psutil, rawtorch.workflows.training
from rawtorch.cli import main

limit = psutil.Process().memory_info().vms + (2 << 30)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
photos, model = sys.argv[1:]
assert main(["train", photos, "--out", model, "--model", "mobilenetv3_small_100.lamb_in1k", "--size", "32"]) == 0
assert main(["predict", model, photos + "/disc"]) == 1
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
def test_a_photo_that_does_not_fit_in_memory_is_named_and_the_job_goes_on(place, tmp_path):
    for number in range(1, 6):
        for shape in ("disc", "triangle"):
            place(f"{shape}_{number}", tmp_path / "photos" / shape / f"{number}.jpg")
    Image.new("1", (16320, 12240)).save(tmp_path / "photos" / "disc" / "scan.png", transparency=0)
    command = [sys.executable, "-c", CAPPED, tmp_path / "photos", tmp_path / "model"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("scan.png: it is too large for the memory") == 2 and "5.jpg" in done.stdout


# The last block stands for whatever another thread asked for while a huge photo was filling the memory.
FILLED_AND_FREED = """
import mmap, resource, sys, psutil
from rawtorch.cli import keep_freed_memory

cap, in_use = sys.argv[1:]
limit = getattr(psutil.Process().memory_info(), in_use) + (600 << 20)
resource.setrlimit(getattr(resource, cap), (limit, limit))
keep_freed_memory()
last = [bytes(50 << 20) for _ in range(10)][-1]
mmap.mmap(-1, 400 << 20, mmap.MAP_PRIVATE)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize("cap, in_use", [("RLIMIT_AS", "vms"), ("RLIMIT_DATA", "data")])
def test_under_a_cap_the_room_that_a_photo_gave_back_can_hold_the_weights(cap, in_use):
    done = subprocess.run([sys.executable, "-c", FILLED_AND_FREED, cap, in_use], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
