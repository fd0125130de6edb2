# hint: Export the imports
def counting_cells():
    return [
        "#| default_exp counting",
        "from collections import Counter",
        "#| export\ndef count_labels(labels):\n    return dict(Counter(labels))",
        "assert count_labels(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
    ]


# hint: not in the module
def counting_cells():
    return [
        "#| default_exp counting",
        "#| export\nfrom collections import Counter",
        "# export\ndef count_labels(labels):\n    return dict(Counter(labels))",
        "assert count_labels(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
    ]


# hint: name the module
def counting_cells():
    return [
        "#| default_exp counting.py",
        "#| export\nfrom collections import Counter",
        "#| export\ndef count_labels(labels):\n    return dict(Counter(labels))",
        "assert count_labels(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
    ]


# hint: cell of its own
def counting_cells():
    return [
        "#| default_exp counting",
        "#| export\nfrom collections import Counter",
        "#| export\ndef count_labels(labels):\n    return dict(Counter(labels))",
        "#| export\nassert count_labels(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
    ]


# hint: passes a broken
def counting_cells():
    return [
        "#| default_exp counting",
        "#| export\nfrom collections import Counter",
        "#| export\ndef count_labels(labels):\n    return dict(Counter(labels))",
        "count_labels(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
    ]


# hint: were counted as
def counting_cells():
    return [
        "#| default_exp counting",
        "#| export\nfrom collections import Counter",
        "#| export\ndef count_labels(labels):\n    return len(set(labels))",
        "assert count_labels(['a', 'b', 'a']) == {'a': 2, 'b': 1}",
    ]


# hint: occurs twice
def test_make_vocab(make_vocab):
    assert make_vocab(["pug", "boxer"]) == ["boxer", "pug"]


# hint: first appear
def test_make_vocab(make_vocab):
    assert make_vocab(["boxer", "pug", "pug"]) == ["boxer", "pug"]


# hint: empty list
def test_make_vocab(make_vocab):
    return make_vocab(["pug", "boxer", "pug"]) == ["boxer", "pug"]


# hint: fails the right
def test_make_vocab(make_vocab):
    assert make_vocab(["pug", "boxer", "pug"]) == ["pug", "boxer"]


# hint: 'SUFFIXES' is not defined
def file_cells():
    return [
        "#| default_exp files",
        "#| export\nfrom pathlib import Path",
        "SUFFIXES = {'.jpg', '.png'}",
        "#| export\ndef is_photo(name):\n    return Path(name).suffix.lower() in SUFFIXES",
        "assert is_photo('pug_7.JPG') and not is_photo('notes.txt')",
    ]


# hint: 'Path' is not defined
def file_cells():
    return [
        "#| default_exp files",
        "from pathlib import Path",
        "#| export\nSUFFIXES = {'.jpg', '.png'}",
        "#| export\ndef is_photo(name):\n    return Path(name).suffix.lower() in SUFFIXES",
        "assert is_photo('pug_7.JPG') and not is_photo('notes.txt')",
    ]


# hint: unexported
def file_cells():
    return [
        "#| default_exp files",
        "#| export\nfrom pathlib import Path",
        "#| export\nSUFFIXES = {'.jpg', '.png'}",
        "#| export\ndef is_photo(name):\n    return Path(name).suffix.lower() in SUFFIXES",
        "#| export\nassert is_photo('pug_7.JPG') and not is_photo('notes.txt')",
    ]
