"""Text files: cut into paragraphs, and written back as they were."""

import bz2
import gzip
import lzma

import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance import File
from airflow_governance.datasets.files import streams, text
from airflow_governance.datasets.files.text_paragraphs import LONGEST_PIECE, paragraphs
from airflow_governance.jobs.opening import open_file
from airflow_governance.model.errors import GovernanceError, UsageError

LETTER = "\n\nLe café était fermé, déjà.\n  Écrivez à {} s'il vous plaît.  \n \n\n\tVoilà, c'est réglé"
KEY = "-----BEGIN RSA PRIVATE" + " KEY-----\nProc-Type: 4,ENCRYPTED\n\n" + ("QUJD" * 16 + "\n") * 20 + "QQ==\n"
KEY += "-----END RSA PRIVATE KEY-----\n"


def rows(site, source):
    return [row for batch in open_file(site.hook.workspace(), source).batches() for row in batch["text"].to_pylist()]


@given(st.lists(st.sampled_from(["word", " ", "\n", "\r\n", "\r", ". ", "}", "{", KEY, "x" * 20_000, "\n" * 20_000])))
def test_the_pieces_are_the_text(parts):
    pieces = paragraphs("".join(parts))
    assert "".join(pieces) == "".join(parts)
    assert all(piece[-1].isspace() for piece in pieces[:-1])
    assert all(piece for piece in pieces)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
def test_an_address_and_a_key_stay_in_one_piece(newline):
    pieces = [each.replace("\n", newline) for each in ("12 Acacia Avenue\nSpringfield\n\n", KEY + "\n", "The end")]
    assert paragraphs("".join(pieces)) == pieces


@pytest.mark.parametrize(
    "entry", ["2027-01-02 10:00:00 sent to\n12 Acacia Avenue\nSpringfield\n", f"loaded\n{KEY}", "Dr. Kim Lee called. "]
)
def test_a_text_with_no_blank_line_is_cut_between_entries(entry):
    pieces = paragraphs(entry * (5 * LONGEST_PIECE // len(entry)))
    whole = entry.removeprefix("loaded\n").strip()
    assert max(map(len, pieces)) <= LONGEST_PIECE
    assert sum(piece.count(whole) for piece in pieces) == 5 * LONGEST_PIECE // len(entry)


@pytest.mark.parametrize("size", [7, 64, 1000])
def test_the_rows_do_not_depend_on_the_size_of_a_read(site, monkeypatch, size):
    content = (LETTER + "\r\n\r\n" + KEY + "\n") * 3
    monkeypatch.setattr(streams, "BATCH_BYTES", size)
    assert rows(site, File(str(site.write("a.txt", content)), encoding="utf-8")) == paragraphs(content)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "mark"),
    [
        ("utf-8", ""),
        ("utf-8", "\ufeff"),
        ("utf-16-le", "\ufeff"),
        ("utf-16-be", "\ufeff"),
        ("utf-32-le", "\ufeff"),
        ("cp1252", ""),
    ],
)
def test_all_that_is_not_replaced_is_byte_for_byte_the_same(site, encoding, mark, newline):
    def written(address):
        return (mark + LETTER.format(address)).replace("\n", newline).encode(encoding)

    site.mask(site.write("a.txt", written("kim@example.org")), "b.txt")
    assert (site.folder / "b.txt").read_bytes() == written("<EMAIL>")


@pytest.mark.parametrize(("name", "module"), [("a.log.gz", gzip), ("a.md.bz2", bz2), ("a.MARKDOWN.xz", lzma)])
def test_compressed_files(site, name, module):
    site.mask(site.write(name, module.compress(b"\x1b[32mok\x1b[0m for kim@example.org\n")), f"out/{name}")
    assert module.decompress((site.folder / "out" / name).read_bytes()) == b"\x1b[32mok\x1b[0m for <EMAIL>\n"


def test_a_file_that_is_cut_short_is_refused(site):
    with pytest.raises(GovernanceError, match="damaged or cut short"):
        site.mask(site.write("a.txt.gz", gzip.compress(b"fine\n" * 100)[:-9]), "b.txt")


@pytest.mark.parametrize("content", ["", "\n", " \n\n"])
def test_an_empty_document_is_copied(site, content):
    site.mask(site.write("a.text", content), "b.text")
    assert (site.folder / "b.text").read_text() == content


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"fine\nfine\ncaf\xe9\n", "line 3: the text is not valid UTF-8"),
        (b"fine\ncaf\xc3", "line 2: the text is not valid UTF-8"),
        (b"fine\n\0\0\1", "line 2: this is not text"),
        (b"x" * 200, "with no white space"),
    ],
)
def test_what_is_not_text_is_refused(site, monkeypatch, content, message):
    monkeypatch.setattr(text, "MAX_ROW_BYTES", 100)
    with pytest.raises(GovernanceError, match=message):
        site.mask(File(str(site.write("a.txt", content)), encoding="utf-8"), "b.txt")


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|"])
@pytest.mark.parametrize("header", ["id,dob,salary\n", ""])
def test_a_table_in_a_txt_file_is_refused_with_the_way_to_read_it(site, delimiter, header):
    site.write("a.txt", f"{header}1,1983-04-17,52000\n2,1975-11-02,61000\n".replace(",", delimiter))
    with pytest.raises(UsageError, match=r"looks like a table.*--format csv.*--format text"):
        site.mask("a.txt", "b.txt")
    assert len(site.mask(File("a.txt", format="csv"))) == 3


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Well, yes, it rained\nand then, at last, it stopped\n"),
        ("a.txt", "\tindented\n\tlines\n"),
        ("a.log", "10:00:01|INFO|started\n10:00:02|INFO|stopped\n"),
        ("a.log", '{"level":"info","n":1}\n{"level":"info","n":2}\n'),
        ("a.md", "| plan | price |\n|---|---|\n| pro | 12 |\n"),
        ("a.md", "plan|price\n---|---\npro|12\n"),
    ],
)
def test_other_text_is_not_taken_for_a_table(site, name, content):
    assert "".join(rows(site, File(str(site.write(name, content))))) == content
