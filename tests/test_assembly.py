"""A program that imports from rawtorch, as one file."""

import pytest

from rawtorch.assembly import standalone


def test_a_program_gets_what_it_uses_with_comments_and_nothing_else():
    script = standalone(
        "from rawtorch import create_model, epochs\ndef main(epochs):\n    return create_model, epochs\nmain(1)"
    )
    assert "def create_model(" in script and "# These two names mean torchvision's networks" in script
    assert script.index("class InputError(") < script.index("def timm_model(") < script.index("def main(")
    assert "def epochs(" not in script and "def freeze(" not in script and "rawtorch" not in script


def test_a_programs_own_definition_takes_the_place_of_ours():
    program = "from rawtorch import ImageDataset\nDATASET = ImageDataset\nprint(DATASET)\n"
    assert "register_heif_opener()" in standalone(program)
    script = standalone(program + "def open_image(path):\n    return 'mine'\n")
    names = {}
    exec(script, names)
    assert names["DATASET"](["a.jpg"], ["a"], ["a"], str.upper)[0] == ("MINE", 0) and "heif" not in script


@pytest.mark.parametrize(
    ("program", "words"),
    [
        ("import rawtorch\nrawtorch.fit", "Cannot carry"),
        ("from rawtorch.errors import Missing\nMissing()", "defines no Missing"),
        (
            "from os import path as nn\nfrom rawtorch import freeze\nnn, freeze",
            "two things",
        ),
    ],
)
def test_a_program_that_cannot_stand_alone_is_refused(program, words):
    with pytest.raises(ValueError, match=words):
        standalone(program)
