"""Pictures, NumPy arrays and zips as pattern files."""

import gzip
import io
import zipfile

import numpy as np
import pytest
from PIL import Image

import conwaylab as life
from conwaylab import LifeError, Pattern, formats
from conwaylab.core import limits
from conwaylab.formats import Hints

CELLS = [(2, 1), (3, 2), (6, 2), (1, 3), (2, 3), (3, 3)]
BOARD = Pattern(CELLS).to_numpy((0, 0, 8, 5))
RLE = b"x = 7, y = 4\n$2bo$3bo2bo$b3o!"


def listed(item, between="\n"):
    return between.join(item.format(x=x, y=y, n=n) for n, (x, y) in enumerate(CELLS))


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def picture(dead, live, dtype=np.uint8, side=1):
    return Image.fromarray(np.array([dead, live], dtype)[BOARD.repeat(side, 0).repeat(side, 1)])


@pytest.mark.parametrize(
    ("data", "side"),
    [
        *((saved(picture(0, 1), format), None) for format in ("BMP", "GIF", "TIFF", "PPM")),
        (saved(picture(True, False, bool), "PPM"), None),
        (saved(picture(300, 60000, np.uint16)), None),
        (saved(picture((0, 0, 0, 0), (0, 0, 0, 255))), None),
        (saved(picture((255, 255, 255, 0), (255, 255, 255, 255))), None),
        (saved(picture((250, 240, 200), (0, 160, 0), side=10), "JPEG", quality=60), 10),
        (saved(picture(255, 0, side=6).crop((0, 0, 49, 31)), "WEBP", lossless=True), 6),
        (
            b"P2\n8 5\n255\n" + b" ".join(b"%d" % (255 - 200 * n) for n in BOARD.ravel().tolist()),
            None,
        ),
    ],
    ids=lambda value: "picture" if isinstance(value, bytes) else None,
)
def test_pictures(data, side):
    document = formats.read(data, None, Hints(cell_size=side))
    assert (set(document.pattern), str(document.board)) == (set(CELLS), "P8,5")
    assert "commoner" in str(document.notices[0])


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


READABLE = {
    "floats": npy(np.asfortranarray(BOARD.astype(">f4"))),
    "one channel": gzip.compress(npy(BOARD[..., None] > 0)),
    "npz": zipped({"arr_0.npy": npy(BOARD)}),
    "in a folder": zipped(
        {"a/": "", "a/p.RLE.gz": gzip.compress(RLE), "a/p.png": "", "a/.p.rle": ""}
    ),
    "beside a readme": zipped({"README.txt": "Hello there", "p.txt": listed("{x} {y}")}),
    "no suffix": zipped({"p": RLE, "p.lua": "print(1)"}, zipfile.ZIP_LZMA),
}
UNREADABLE = {
    "holds Python objects": npy(np.array([[{}]], object)),
    "is 2x5x8": npy(np.stack([BOARD, BOARD])),
    "state 0.5": npy(BOARD / 2),
    "give a rule=": npy(2 * BOARD),
    "npy file is damaged": npy(BOARD)[:-3],
    "picture is damaged": saved(picture(0, 255))[:50],
    "zip is damaged": zipped({"p.rle": RLE})[:-30],
    "zip inside a zip": zipped({"a.zip": zipped({"p.rle": RLE})}),
    "no pattern found in the zip, which has 'a.lua'": zipped({"a.lua": "", "b.txt": "Hello"}),
    "'p.rle' in the zip: line 1": zipped({"p.rle": "x = 1, y = 1, rule = B9/S\no!"}),
    "workbook": zipped({"[Content_Types].xml": ""}),
}


@pytest.mark.parametrize("name", READABLE)
def test_arrays_and_zips(name):
    assert set(formats.read(READABLE[name]).pattern) == set(CELLS)


@pytest.mark.parametrize("cause", UNREADABLE)
def test_binary_refusals(cause):
    with pytest.raises(LifeError, match=cause):
        formats.read(UNREADABLE[cause])


def test_hints_that_do_not_suit():
    assert set(life.loads(npy(np.argwhere(BOARD)), pairs="row-col")) == set(CELLS)
    with pytest.raises(LifeError, match="8x5 pixels is not cells of 3"):
        life.loads(saved(picture(0, 255)), cell_size=3)
    with pytest.raises(LifeError, match="a format of its own"):
        life.loads(RLE, pairs="row-col")


def test_limits_on_unpacked_size(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1000)
    monkeypatch.setattr(limits, "IMAGE_PIXELS", 39)
    for data in (zipped({"p.rle": RLE * 99}), zipped({"p.rle.gz": gzip.compress(RLE * 99)})):
        with pytest.raises(LifeError, match="limit of 1000 bytes"):
            formats.read(data)
    with pytest.raises(LifeError, match="limit of 39 pixels"):
        formats.read(saved(picture(0, 255)))


def test_a_member_of_a_zip(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"deep/p.rle": RLE, "q.rle": "3o!"}))
    for source in (tmp_path / "a.zip/deep/p.rle", f"{tmp_path}/a.zip/deep/p.rle"):
        assert set(life.load(source)) == set(CELLS)
    with pytest.raises(LifeError, match=r"no such file: did you mean 'deep/p\.rle'"):
        life.load(tmp_path / "a.zip/p.rle")
