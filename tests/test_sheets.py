"""Sheets that could be misread give the right labels, or a sentence that names the cause."""

import pytest

from rawtorch import InputError
from rawtorch.reading.layouts import find_items
from rawtorch.recipe import Reading


@pytest.fixture
def read(tmp_path):
    """The items that a sheet gives to photos with these names. No photo is opened, so the files are empty."""

    def items(content, names="a b c", **options):
        for name in names.split() if isinstance(names, str) else names:
            (tmp_path / f"{name}.jpg").touch()
        (tmp_path / "labels.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return find_items(tmp_path, Reading(labels=tmp_path / "labels.csv", **options))

    return items


def labels(listing):
    return {item.path.stem: item.label for item in listing.items}


@pytest.mark.parametrize("header", ["file,label\n", ""])
def test_an_unquoted_comma_is_refused_and_a_quoted_one_is_kept(read, header):
    with pytest.raises(InputError, match="'rust', 'severe'.*quotation marks"):
        read(f"{header}a.jpg,healthy\nb.jpg,rust, severe\nc.jpg,healthy\n")
    assert labels(read(f'{header}a.jpg,healthy\nb.jpg,"rust, severe"\n')) == {"a": "healthy", "b": "rust, severe"}


def test_one_and_one_point_zero_are_one_class(read):
    assert labels(read("id,label\na,1\nb,1.0\nc,01\n")) == {"a": "1", "b": "1", "c": "01"}


@pytest.mark.parametrize("missing", ["N/A", "?", "nan", "NaN", "#N/A"])
def test_a_missing_label_is_no_class(read, missing):
    listing = read(f"id,label\na,cat\nb,{missing}\nc,dog\n")
    assert labels(listing) == {"a": "cat", "c": "dog"} and "no label, left out (1): b.jpg" in listing.notes[0]


@pytest.mark.parametrize("heading", ["subset", "Set", "partition"])
def test_a_column_of_train_and_test_is_the_split(read, heading):
    listing = read(f"id,kind,{heading}\na,cat,train\nb,dog,Train\nc,dog,test\n")
    assert [(item.label, item.split) for item in listing.items] == [("cat", "train"), ("dog", "train"), ("dog", "test")]


@pytest.mark.parametrize(
    "encoding, words",
    [("cp1251", "кошка собака"), ("cp1250", "kočka pleśń"), ("cp1250", "őz tűz"), ("shift_jis", "ねこ いぬ")]
    + [("shift_jis", "正常 さび病"), ("gbk", "猫 狗"), ("gbk", "健康 锈病")],
)
def test_other_code_pages_are_never_garbled(read, encoding, words):
    text = "id,label\na,{}\nb,{}\n".format(*words.split())
    with pytest.raises(InputError, match="Windows-1250, Windows-1251, Shift-JIS and GBK.*UTF-8"):
        read(text.encode(encoding))
    assert list(labels(read(text)).values()) == words.split()


@pytest.mark.parametrize("words", ["niño araña", "café thé", "chèvre bœuf", "maçã pêra", "blåbær rød", "Käfer Möwe"])
def test_western_sheets_are_read(read, words):
    assert (
        list(labels(read("id;label\na;{}\nb;{}\n".format(*words.split()).encode("cp1252"))).values()) == words.split()
    )


@pytest.mark.parametrize(
    "text",
    [
        "id,label\n1001.0,1\n1002.0,2\n",
        "1001.jpg 1\n1002.jpg   2\n",
        "1001 1\r\n1002 2\r\n",
        "file label\n1001.jpg 1\n1002.jpg 2\n",
        "1001.jpg|1\n1002.jpg|2\n",
        "file | label\n1001.jpg | 1\n1002.jpg | 2\n",
        "filename, 1, 2, Unlabeled\n1001.jpg, 1, 0, 0\n1002.jpg, 0, 1, 0\n1003.jpg, 0, 0, 1\n",
    ],
)
def test_lists_and_columns_as_other_tools_write_them(read, text):
    assert labels(read(text, "1001 1002 1003")) == {"1001": "1", "1002": "2"}


def test_a_name_in_a_list_may_have_spaces(read):
    assert labels(read("my cat.jpg house cat\nb.jpg dog\n", ["my cat", "b"])) == {"my cat": "house cat", "b": "dog"}


@pytest.mark.parametrize(
    "text",
    [
        "id,tags\na,haze primary\nb,primary\nc,haze\n",
        "id,tags\na,primary; haze\nb,primary\nc,haze\n",
        "id,tags\na,primary|haze\nb,primary\nc,haze\n",
        "id,tags\na,\"['haze', 'primary']\"\nb,['primary']\nc,['haze']\n",
        "id,primary,haze\na,1,1\nb,1,0\nc,0,1\n",
    ],
)
def test_several_labels_are_read_and_never_taken_for_classes(read, text):
    assert labels(read(text, task="multi-label")) == {"a": "haze primary", "b": "primary", "c": "haze"}
    with pytest.raises(InputError, match="--task multi-label"):
        read(text)


def test_a_photo_may_have_a_row_for_each_class(read):
    text = "id,tag\na,dog\na,pug\nb,cat\n"
    assert labels(read(text, task="multi-label")) == {"a": "dog pug", "b": "cat"}


def sheet_of(heading, cells):
    return f"id;{heading}\n" + "".join(f"p{i};{cell}\n" for i, cell in enumerate(cells)), [
        f"p{i}" for i in range(len(cells))
    ]


@pytest.mark.parametrize(
    "heading, cells, task",
    [
        ("label", ["pug dog", "beagle dog", "bengal cat", "sphynx cat"], "multi-label"),
        ("label", [f"{0.37 * i:.2f}" for i in range(8)], "regression"),
        ("target", [str(7 * i) for i in range(30)], "regression"),
        ("age", [str(i % 9) for i in range(90)], "regression"),
        ("turn", [str(15 * (i % 7)) for i in range(70)], "regression"),
    ],
)
def test_a_sheet_that_looks_like_another_task_is_trained_as_classes_only_when_told(read, heading, cells, task):
    with pytest.raises(InputError, match=f"--task {task}"):
        read(*sheet_of(heading, cells))
    assert set(labels(read(*sheet_of(heading, cells), task="single-label")).values()) == set(cells)


@pytest.mark.parametrize(
    "heading, cells",
    [
        ("label", ["hot dog", "not hot dog"]),
        ("label", ["leaf spot", "leaf rust", "leaf blight"]),
        ("breed", ["golden retriever", "labrador retriever", "pug", "great dane", "beagle"]),
        ("category_id", [str(i % 37) for i in range(370)]),
        ("grade", ["0.5", "1.0", "1.5"] * 5),
    ],
)
def test_ordinary_classes_are_not_mistaken_for_another_task(read, heading, cells):
    assert set(labels(read(*sheet_of(heading, cells))).values()) == set(cells)


def test_numbers_with_a_decimal_comma_are_read_unless_they_are_ambiguous(read):
    assert list(labels(read(*sheet_of("kg", ["12,5", "1,250", "3"]), task="regression")).values()) == [
        "12.5",
        "1.250",
        "3",
    ]
    for cells, word in ((["1,250", "3"], "1,250"), (["12 kg", "3"], "12 kg"), (["inf", "3"], "inf")):
        with pytest.raises(InputError, match=word):
            read(*sheet_of("kg", cells), task="regression")
