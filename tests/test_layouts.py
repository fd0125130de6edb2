"""Folders as people collect them give the right labels and groups, or name each reading with its option.

No photo is opened, so the files are empty.
"""

from itertools import product

import pytest

from rawtorch import InputError
from rawtorch.reading.layouts import find_items
from rawtorch.recipe import Reading


@pytest.fixture
def root(tmp_path):
    return tmp_path / "set"


@pytest.fixture
def read(root):
    """The listing of a folder with these files. Each word of `names` may have choices, as in `cat|dog/1|2.jpg`."""

    def listing(names, sheets=(), **options):
        files = dict(sheets)
        for word in names.split():
            stem, _, extension = word.rpartition(".")
            for parts in product(*(part.split("|") for part in stem.split("/"))):
                files[f"{'/'.join(parts)}.{extension}"] = ""
        for name, text in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        return find_items(root, Reading(**options))

    return listing


def numbered(stem, n, first=1):
    return "|".join(f"{stem}{number}" for number in range(first, first + n))


def classes(listing):
    return {item.label for item in listing.items}


def groups(listing):
    return {item.group for item in listing.items} - {None}


def notes(listing):
    return " ".join(listing.notes)


@pytest.mark.parametrize(
    "names, level, other",
    [
        ("north|south/deer|fox/1|2.jpg", 2, {"deer", "fox"}),
        (f"{numbered('station', 6)}/deer|fox/1.jpg", 2, {"deer", "fox"}),
        ("site1/deer/1.jpg site2/fox/1.jpg", 2, {"deer", "fox"}),
        ("2024-05-01|2024-05-02/deer|fox/1.jpg", 2, {"deer", "fox"}),
        ("north|south/cam1|cam2/deer|fox/1.jpg", 3, {"deer", "fox"}),
        ("train|test/north|south/deer|fox/1.jpg", 2, {"deer", "fox"}),
        (f"{numbered(90, 6)}/0|1/a.jpg", 2, {"0", "1"}),
        (f"alice|bob/{numbered('grade', 5)}/a.jpg", 2, set(numbered("grade", 5).split("|"))),
    ],
)
def test_two_levels_that_could_be_the_classes_are_both_named(read, names, level, other):
    with pytest.raises(InputError, match=f"--label-level 1 for .*, or --label-level {level} for {min(other)}"):
        read(names)
    assert classes(read(names, label_level=level)) == classes(read(names, label_level=-1)) == other
    assert classes(read(names, label_level=1)).isdisjoint(other)


@pytest.mark.parametrize(
    "subfolders",
    ["patient1|patient2", "Plant_A|Plant_B", "100MEDIA|101MEDIA", "2023|2024", "images", numbered("p", 5)],
)
def test_subfolders_that_are_no_classes_need_no_option(read, subfolders):
    assert classes(read(f"cat|dog/{subfolders}/1|2.jpg")) == {"cat", "dog"}


def test_stations_above_the_classes_are_groups_and_a_split_may_have_just_one(read):
    listing = read(f"train/{numbered('site', 5)}/deer|fox/1.jpg valid/site9/deer|fox/1.jpg", label_level=2)
    assert [(i.label, i.group, i.group_kind) for i in listing.items if i.split == "valid"] == [
        ("deer", "site9", "folders"),
        ("fox", "site9", "folders"),
    ]


def test_batches_of_photos_with_their_labels_in_their_names(read):
    with pytest.raises(InputError, match="--label-level 1 for batch1, batch2, or --pattern .* for bengal, pug"):
        read("batch1|batch2/Bengal_1|pug_1.jpg")


@pytest.mark.parametrize(
    "names",
    [
        "images/cat_1|dog_1.jpg trimaps/cat_1|dog_1|dog_2.png",
        "images/cat_1|dog_1.jpg annotations/trimaps/cat_1|dog_1.png",
        "JPEGImages/cat_1|dog_1.jpg SegmentationClass|SegmentationObject/cat_1|dog_1.png",
        "images/cat|dog/1.jpg masks/cat|dog/1.png",
        "cat|dog/images/1.jpg cat|dog/masks/1.png",
        "train/images/cat_1|dog_1.jpg train/labels/cat_1|dog_1.png",
        "cat|dog/1.jpg cat|dog/1_mask|1_mask_2.png",
    ],
)
def test_masks_are_neither_classes_nor_photos(read, names):
    listing = read(names)
    assert [(item.label, item.path.suffix) for item in listing.items] == [("cat", ".jpg"), ("dog", ".jpg")]
    assert "Masks of photos, left out" in notes(listing)


@pytest.mark.parametrize(
    "names",
    ["mask|no_mask/1.png", "gloves|masks/1.png", "photos|drawings/1.png", "photos|labels/1.jpg", "cat/1.jpg dog/1.png"],
)
def test_classes_that_only_sound_like_masks_and_photos(read, names):
    assert len(classes(read(names))) == 2


@pytest.mark.parametrize(
    "names, option",
    [
        ("images|thumbnails/a.jpg", "--label-level 1"),
        ("raw/a.jpg masks/a.png", "--label-level 1"),
        ("raw/a.jpg outlines/a.png", "--label-level 1"),
        ("DCIM/100CANON|101CANON/a.jpg", "--label-level 1"),
        ("labeled/cat|dog/a.jpg unlabeled/b.jpg", "--label-level 1"),
        ("IMG_0001|DSC_0002.jpg", "--pattern"),
        ("images/Train_1|Test_1.jpg", "--pattern"),
    ],
)
def test_a_name_that_is_hardly_a_class_is_one_only_when_asked(read, names, option):
    with pytest.raises(InputError, match=f"hardly a class; give {option}"):
        read(names)


@pytest.mark.parametrize("name", ["no_label", "Unlabelled", "_unsorted"])
def test_a_folder_of_unlabelled_photos_is_no_class(read, name):
    listing = read(f"cat|dog|{name}/1.jpg cat/unsorted/2.jpg")
    assert [item.label for item in listing.items] == ["cat", "cat", "dog"] and "--label-level 1" in notes(listing)
    assert classes(read("", label_level=1)) == {"cat", "dog", name}


def test_no_label_is_the_other_class_where_there_is_only_one(read):
    assert classes(read("label|no_label/1.jpg")) == {"label", "no_label"}


@pytest.mark.parametrize("names", ["cat|dog/train|test/1.jpg", "trainset|testset/cat|dog/1.jpg"])
def test_splits_are_no_classes_wherever_they_stand(read, names):
    assert {(item.label, item.split) for item in read(names).items} == {*product(("cat", "dog"), ("train", "test"))}


@pytest.mark.parametrize(
    "names, ids, heading",
    [
        ("train/a|b|c|d.jpg test/e|f.jpg", "a b c d", "label"),
        ("train/img_1|img_2|img_3|img_4.jpg test/img_5.jpg", "img_1 img_2 img_3 img_4", "Art"),
        ("train/train/a|b|c|d.jpg test/test/e.jpg", "a b c d", "label"),
        ("train/a|b|c|d.jpg test1/e|f.jpg extra/g.jpg", "a b c d", "label"),
        ("images/Train_1|Train_2|Train_3|Train_4|Test_1|Test_2.jpg", "Train_1 Train_2 Train_3 Train_4", "Art"),
        ("part_1/a|b.jpg part_2/c|d.jpg", "a b c d", "dx"),
        ("monday/a|b.jpg tuesday/c|d.jpg", "a b c d", "label"),
    ],
)
def test_a_sheet_that_was_not_named_is_not_passed_over(read, names, ids, heading):
    rows = "".join(f"{name},{label}\n" for name, label in zip(ids.split(), ["cat", "dog"] * 2, strict=True))
    with pytest.raises(InputError, match=r"--labels .*answers\.csv"):
        read(names, {"answers.csv": f"id,{heading}\n{rows}"})
    assert classes(read("", labels="answers.csv")) == {"cat", "dog"}


def test_sheets_that_agree_with_the_folders_or_are_about_something_else_are_no_rivals(read):
    sheets = {"codes.csv": "id,label\na,0\nb,0\nc,1\nd,1\n", "todo.csv": "buy,milk\n", "broken.xlsx": "no"}
    sheets["model.photos.csv"] = "file,label\na,x\nb,y\nc,x\nd,y\n"
    assert read("cat/a|b.jpg dog/c|d.jpg", sheets).notes == []
    assert "not read" in notes(read("", {"sizes.csv": "id,width\na,1\nb,2\nc,1\nd,2\n"}))


@pytest.mark.parametrize("folder", ["", "images/"])
@pytest.mark.parametrize("splits", [("train", "test"), ("train", "validation"), ("east", "west")])
def test_a_sheet_names_the_photos_beside_it_first(read, root, splits, folder):
    first, second = splits
    sheets = {
        f"{first}/metadata.csv": f"file_name,label\n{folder}1.jpg,cat\n{folder}2.jpg,dog\n{folder}3.jpg,dog\n",
        f"{second}/metadata.csv": f"file_name,label\n{folder}1.jpg,dog\n{folder}2.jpg,cat\n{folder}3.jpg,cat\n",
    }
    names = f"{first}/{folder}1|2|3.jpg {second}/{folder}1|2.jpg"

    def found(labels):
        items = read(names, sheets, labels=labels).items
        return {(item.path.relative_to(root).parts[0], item.path.stem, item.label) for item in items}

    own = {(second, "1", "dog"), (second, "2", "cat")}
    assert found(root / second / "metadata.csv") == own
    assert found("metadata.csv") == own | {(first, "1", "cat"), (first, "2", "dog"), (first, "3", "dog")}


def test_a_sheet_of_another_split_is_not_put_on_these_photos(read, root):
    listing = read("train|test/1.jpg", {"test_labels.csv": "id,label\n1,cat\n"}, labels="test_labels.csv")
    assert [item.split for item in listing.items] == ["test"]
    (root / "test" / "metadata.csv").write_text("id,label\n1.jpg,cat\n")
    with pytest.raises(InputError, match="names the photos beside it"):
        find_items(root / "train", Reading(labels=root / "test" / "metadata.csv"))


def test_a_path_from_the_data_folder_finds_exactly_that_photo(read, root, tmp_path):
    (tmp_path / "labels.csv").write_text("file,label\n100MEDIA/1.jpg,cat\na/100MEDIA/1.jpg,dog\n")
    listing = read("100MEDIA/1.jpg a/100MEDIA/1.jpg", labels=tmp_path / "labels.csv")
    assert [(item.path.parent.parent, item.label) for item in listing.items] == [(root, "cat"), (root / "a", "dog")]


PATIENTS = numbered("patient", 6)


@pytest.mark.parametrize(
    "names, n_groups",
    [
        (f"cat/{PATIENTS}/a|b.jpg dog/{numbered('patient', 4, first=7)}/a|b.jpg", 10),
        ("cat/ann|bob|cy/a|b.jpg dog/di|ed/a|b.jpg", 5),
        (f"cat|dog/{PATIENTS}/a|b.jpg", 6),  # perhaps one patient, so never on both sides
        (f"cat|dog/{PATIENTS}/visit1|visit2/a.jpg", 6),
        (f"cat|dog/images/{PATIENTS}/a|b.jpg", 6),
        (f"train|valid/cat|dog/{PATIENTS}/a.jpg", 6),
        (f"{numbered('class', 10)}/scene1|scene2/a|b.jpg", 20),
        ("train|valid/cat|dog/100MEDIA|101MEDIA|102MEDIA/a|b.jpg", 12),
        ("cat|dog/patient1|patient2/a|b.jpg", 0),
        (f"{numbered('class', 10)}/images/a|b.jpg", 0),
        (f"cat/{PATIENTS}/a|b.jpg dog/all/a|b.jpg", 0),  # no dog could be scored
    ],
)
def test_subfolders_are_groups_where_there_are_enough(read, names, n_groups):
    listing = read(names)
    assert len(groups(listing)) == n_groups and ("--group none" in notes(listing)) == (n_groups > 0)
    assert {item.group_kind for item in listing.items} == {"subfolders" if n_groups else None}
    assert groups(read(names, group="none")) == set()


def test_subfolders_can_be_insisted_on_and_told_apart(read):
    assert "too few to split by" in notes(read("cat|dog/patient1|patient2/a|b.jpg"))
    assert len(groups(read("", group="subfolders"))) == 4
    assert "if they are unrelated, give --group subfolders" in notes(read(f"cat|dog/{PATIENTS}/a|b.jpg"))
    assert len(groups(read("", group="subfolders"))) == 12


def sheet_of(header, cells, n=24):
    return {"sheet.csv": f"{header}\n" + "".join(f"{i}.jpg,{cells(i)}\n" for i in range(n))}


@pytest.mark.parametrize("heading", ["patient_id", "Patient", "PatientID", "subject no.", "plant", "group", "video_id"])
def test_a_column_of_subjects_is_the_group_and_never_the_label(read, heading):
    names, sheet = numbered("", 24, 0) + ".jpg", sheet_of(f"file,{heading},grade", lambda i: f"P{i // 4},{'ab'[i % 2]}")
    listing = read(names, sheet, labels="sheet.csv")
    assert classes(listing) == {"a", "b"} and len(groups(listing)) == 6 and "--group none" in notes(listing)
    assert listing.items[0].group_kind == f"values of {heading}"
    assert groups(read(names, labels="sheet.csv", group="none")) == set()


@pytest.mark.parametrize(
    "heading, value", [("group", lambda i: i // 12), ("sample_id", str), ("patient_id", lambda i: "N/A")]
)
def test_a_column_that_groups_too_much_or_nothing_is_left_alone(read, heading, value):
    sheet = sheet_of(f"file,{heading},label", lambda i: f"{value(i)},{'ab'[i % 2]}")
    assert groups(read(numbered("", 24, 0) + ".jpg", sheet, labels="sheet.csv")) == set()


def test_a_sheet_of_groups_goes_with_class_folders(read):
    names = f"cat/{numbered('', 12, 0)}.jpg dog/{numbered('', 13, 12)}.jpg"
    listing = read(names, sheet_of("file,owner", lambda i: i % 3), group="sheet.csv")
    assert (classes(listing), groups(listing)) == ({"cat", "dog"}, {"0", "1", "2"})
    assert "no group, each on its own (1): 24.jpg" in notes(listing)
    with pytest.raises(InputError, match="a column of photos and one of groups"):
        read("", sheet_of("file,owner,colour", lambda i: "ann,red"), group="sheet.csv")


def test_class_folders_never_become_groups_under_a_corrected_sheet(read):
    rows = [
        f"class{c}/patient{p}/{n}.jpg,class{(c + (n == 0)) % 6}\n" for c in range(6) for p in (1, 2) for n in range(4)
    ]
    names = f"{numbered('class', 6, 0)}/patient1|patient2/0|1|2|3.jpg"
    listing = read(names, {"sheet.csv": "file,label\n" + "".join(rows)}, labels="sheet.csv")
    assert len(groups(listing)) == 12 and listing.items[0].label == "class1"


def test_a_no_break_space_in_a_folders_name_makes_no_second_class(read, root):
    for name in ("bean rust", "bean\N{NO-BREAK SPACE}rust"):
        (root / name).mkdir(parents=True)
        (root / name / "1.jpg").touch()
    assert classes(read("healthy/1.jpg")) == {"bean rust", "healthy"}
