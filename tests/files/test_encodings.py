"""A pattern file reads the same in every text encoding."""

import pytest

from conwaylab import formats
from conwaylab.core.errors import LifeError
from tests.support.formats import SHIP, drawn

RLE = "x = 5, y = 4, rule = B3/S23\nbo2bo$o$\no3bo$4o!\n"


UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-32"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [RLE, f"#C Müller\n{RLE}", drawn("○", "●", "")])
def test_utf_16_with_no_byte_order_mark_is_refused(encoding, text):
    with pytest.raises(LifeError, match="UTF-16 with no byte-order mark"):
        formats.read(text.encode(encoding))


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
@pytest.mark.parametrize("comment", ["7×9 eater", "é", "Müller’s “ship”…", "€5 ½ ±"])
def test_a_comment_keeps_its_letters_in_every_encoding(encoding, comment):
    for padding in ("", " ", " " * 300_000 + "\n"):
        document = formats.read(f"#CXRLE Pos=0,0\n{RLE}{padding}#C {comment}".encode(encoding))
        assert (set(document.pattern), document.comments) == (SHIP, (comment,))


@pytest.mark.parametrize("symbols", ["01", "○●", "⬜⬛", "·@", "—X", "□🟩"])
@pytest.mark.parametrize("gap", ["", " "])
def test_a_grid_reads_in_every_encoding(symbols, gap):
    text = drawn(*symbols, gap)
    files = [text.encode(encoding) for encoding in UNICODE]
    files += [f"\ufeff{text}".encode(encoding) for encoding in ("utf-16-be", "utf-32-be")]
    files += [text.encode("cp1252")] if symbols in ("01", "·@", "—X") else []
    assert [set(formats.read(data).pattern) for data in files] == [SHIP] * len(files)


@pytest.mark.parametrize(
    "start", [b"\xef\xbb\xbf#C caf\xe9", "#C 日本語、。".encode("shift_jis"), b"#C \x81\x85\x9d"]
)
def test_a_comment_in_a_mixed_encoding_costs_no_cells(start, monkeypatch):
    # Beautiful Soup's optional detectors must never be asked, since not everyone has the same.
    monkeypatch.setattr("bs4.dammit.chardet_module", object())
    document = formats.read(start + b"\n" + RLE.replace("B3", "B36").encode())
    assert (set(document.pattern), str(document.rule), len(document.comments)) == (
        SHIP,
        "B36/S23",
        1,
    )
