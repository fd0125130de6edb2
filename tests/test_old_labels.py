"""An unfinished run of an earlier release gets the very items that the release listed."""

import io
import json
import os
import subprocess
import sys
import zipfile
from contextlib import chdir
from pathlib import Path

import pytest

from rawtorch.recipe import Reading
from rawtorch.saving.old_formats.labels import items_of_version

RELEASES = {1: ("f36ee2b", "rawtorch.data.layouts"), 2: ("993ae9d", "rawtorch.reading.layouts")}
PATIENTS = [f"{kind}/patient{n}/{side}.jpg" for kind in ("cat", "dog") for n in range(6) for side in "ab"]
FLAT = [f"{n}.jpg" for n in range(1001, 1025)]


def sheet(header, *cells, separator=","):
    """A row for each of the flat photos. They take these cells in turn."""
    rows = [f"{name}{separator}{cells[n % len(cells)]}" for n, name in enumerate(FLAT)]
    return "\n".join([header, *rows])


# Each case has its photos, its sheet and its options.
BOTH = {
    "class folders": (["zip/dog/b.jpg", "zip/cat/park/day/a.jpg", "zip/loose.jpg"], None, {}),
    "patients": (PATIENTS, None, {}),
    "stations": ([f"{top}/{kind}/1.jpg" for top in ("north", "south") for kind in ("deer", "fox")], None, {}),
    "splits": (["Train/cat/a.jpg", "Train/dog/b.jpg", "val/dog/c.jpg", "test/d.jpg", "extra/e.jpg"], None, {}),
    "long splits": (["seg_train/seg_train/cat/a.jpg", "seg_train/seg_train/dog/b.jpg", "seg_test/dog/c.jpg"], None, {}),
    "inner splits": ([f"{kind}/{split}/1.jpg" for kind in ("cat", "dog") for split in ("train", "test")], None, {}),
    "names": (["Bengal_12.jpg", "pug_1.png", "IMG_0001.jpg"], None, {}),
    "pets": (["pets/images/Bengal_1.jpg", "pets/images/pug_1.jpg", "pets/annotations/trimaps/pug_1.png"], None, {}),
    "masks": (["images/a.jpg", "masks/a.png", "no_label/b.jpg", "bean\xa0rust/c.jpg"], None, {}),
    "pattern": (["cat-1.jpg", "more/dog-1.jpg"], None, {"pattern": r"^(\w+)-"}),
    "spelling": (FLAT, sheet("id,label", "a b", "a\xa0b", "c\u200b", "1", "1.0", "N/A", "", "NA", "'=1"), {}),
    "title": (FLAT, sheet("My plants;\nBild;Art", "Größe", "fern", separator=";"), {}),
    "patient_id": (FLAT, sheet("file,patient_id,label", *(f"P{n // 2},{'ab'[n % 2]}" for n in range(12))), {}),
    "group": (FLAT, sheet("file,plant,kind", "P1,a", "p1,b", ",a", "N/A,b"), {"group": "plant"}),
    "columns": (FLAT, sheet("name,x,y", "a,b", "c,d"), {"id_column": "name", "label_column": "y"}),
    "split column": (FLAT, sheet("id,label,is_valid", "a,True", "b,False", "a,0"), {}),
    "any split column": (FLAT, sheet("id,label,subset", "a,train", "b,test", "b,train"), {}),
    "rows": (FLAT, "id,label\n1002,a\n1001,b\n1001,b\n1003,a\n1003,b\nghost,a\n", {}),
    "reused names": (["train/1.jpg", "test/1.jpg", "test/2.jpg", "valid/3.jpg"], "id,label\n1,a\n2,b\n3,b\n", {}),
    "both splits": (["train/1.jpg", "test/1.jpg"], "id,label,split\n1,a,train\n1,b,test\n", {}),
}
NUMBERS, SEVERAL = {"task": "regression"}, {"task": "multi-label"}
ONLY_2 = {
    "list": (FLAT, sheet("", "1", "2", separator=" "), {}),
    "flags": (FLAT, sheet("filename, a, b, Unlabeled", "1,0,0", "0,1,0", "0,0,1"), {}),
    "several": (FLAT, sheet("id,tags", "haze primary", "", "[]", "haze", "N/A"), SEVERAL),
    "several lists": (FLAT, sheet("id,tags", "\"['a b', 'c']\"", "[]", "['c']"), SEVERAL),
    "several flags": (FLAT, sheet("id,a,b", "1,1", "0,0", ",", "0,1"), SEVERAL),
    "several rows": (FLAT, "id,tag\n1001,a\n1001,b\n1002,b\n", SEVERAL),
    "numbers": (FLAT, sheet("id;kg", "2.015", "412,5", "NA", "3", "90000000", separator=";"), NUMBERS),
    "pairs": (FLAT, sheet("id,xy", "4 063", "120 340", "1.5 2"), NUMBERS),
    "close numbers": (FLAT, sheet("id,x", "1000000.1", "1000000.2", "2000000", "2000000.5"), NUMBERS),
}

LISTER = """
import importlib, json, sys
from rawtorch.recipe import Reading

find_items, listed = importlib.import_module(sys.argv[1]).find_items, {}
for name, options in json.load(sys.stdin).items():
    items = find_items(name, Reading(**options)).items
    listed[name] = [[str(i.path), i.label, i.split, i.group, getattr(i, "stratum", i.label)] for i in items]
print(json.dumps(listed))
"""


@pytest.mark.parametrize("version", RELEASES)
def test_the_items_are_those_of_the_release(version, tmp_path):
    commit, module = RELEASES[version]
    command = ["git", "archive", "--format=zip", commit, "rawtorch"]
    archive = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True)
    if archive.returncode:
        pytest.skip("this needs a clone with the project's history")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall(tmp_path / "release")

    cases = {}
    for name, (photos, text, options) in (BOTH | ONLY_2 if version == 2 else BOTH).items():
        for photo in photos:
            (tmp_path / name / photo).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name / photo).touch()
        if text:
            (tmp_path / name / "labels.csv").write_text(text, encoding="utf-8")
        cases[name] = options | ({"labels": f"{name}/labels.csv"} if text else {})
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "release")}
    command = [sys.executable, "-c", LISTER, module]
    done = subprocess.run(
        command, input=json.dumps(cases), cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr

    with chdir(tmp_path):
        for name, expected in json.loads(done.stdout).items():
            items = items_of_version(version, name, Reading(**cases[name])).items
            assert [[str(i.path), i.label, i.split, i.group, i.stratum] for i in items] == expected, name
