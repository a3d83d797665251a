"""A write either replaces a file whole or leaves the old one as it was."""

import os
import re
import subprocess
import sys

import pytest

from conwaylab.files.access import atomic_write
from tests.support.commands import life, limit

SOUP = "--random", "37%", "--seed", 5, "--region", "300x200"


@pytest.mark.posix
def test_a_full_disk_leaves_the_old_file_whole(tmp_path):
    (old := tmp_path / "a.rle").write_text("3o!")
    done = life("run", *SOUP, "-g", 0, "-o", old, status=1, first=limit("FSIZE", 1000))
    assert re.fullmatch("life: cannot write .*a.rle.*\n", done.stderr)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("a.rle", "3o!")]


def test_a_kill_in_mid_write_leaves_the_old_file_whole(tmp_path):
    (old := tmp_path / "a.rle").write_text("3o!")
    script = """if True:
        import os
        from conwaylab.cli.main import main
        os.fsync = lambda _: os.kill(os.getpid(), 9)
        main()"""
    done = subprocess.run([sys.executable, "-c", script, "run", "acorn", "-g", "0", "-o", old])
    assert (done.returncode, old.read_text()) == (9 if os.name == "nt" else -9, "3o!")


@pytest.mark.posix
def test_a_write_keeps_links_and_permissions(tmp_path):
    (real := tmp_path / "real").write_text("old")
    real.chmod(0o640)
    (link := tmp_path / "link").symlink_to(real)
    with atomic_write(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_text(), real.stat().st_mode & 0o777) == (
        True,
        "new",
        0o640,
    )
