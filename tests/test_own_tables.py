"""A practice's table of terms, as people save it."""

import unicodedata

import pytest

from kg.errors import KnowledgeError
from kg.knowledge.tables import read_own_table

CLEAN = "label\tparents\nMüller whorl\tnecrosis\n"


def rows(tmp_path, data):
    (tmp_path / "own.tsv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return [row for _, row in read_own_table(tmp_path / "own.tsv", "label", ("label", "parents"))]


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\0\n\n")),
        *(CLEAN.replace("\t", separator) for separator in (",", ";", ", ")),
        unicodedata.normalize("NFD", CLEAN).replace(" ", "\u00a0"),
        f"Our terms, with a label each\t\n\n{CLEAN}",
        '"Parents";"Label";"Notes"\nnecrosis;"Müller\nwhorl";"new; rare"\n',
    ],
)
def test_it_gives_the_same_rows(tmp_path, data):
    assert rows(tmp_path, data) == [{"label": "Müller whorl", "parents": "necrosis"}]


def test_a_comma_in_a_lone_column_is_part_of_its_label(tmp_path):
    assert rows(tmp_path, "label\ncarcinoma, zebroid\n") == [{"label": "carcinoma, zebroid"}]


@pytest.mark.parametrize(
    ("data", "cause"), [('label\n"zebra\nwhorl\n', "quote"), ("label\tparent\na\tb\n", "'parent'"), ("", "none")]
)
def test_what_could_lose_a_term_is_refused(tmp_path, data, cause):
    with pytest.raises(KnowledgeError, match=cause):
        rows(tmp_path, data)
