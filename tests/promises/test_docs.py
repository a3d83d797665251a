"""The manual's examples do what it says."""

import doctest
import os
import re
import subprocess
import sys

import pytest

from tests.support.environment import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


def pages_with(language):
    chosen = [
        pytest.param(page, id=page.name, marks=pytest.mark.slow if page.stem == "recipes" else ())
        for page in PAGES
        if blocks(page, language)
    ]
    return pytest.mark.parametrize("page", chosen)


@pytest.mark.slow
@pytest.mark.posix
@pages_with("console")
def test_commands(page, tmp_path):
    for table in blocks(page, "rule"):
        name = table.split()[1]  # The table starts with "@RULE name".
        (tmp_path / f"{name}.rule").write_text(table)
    for script in blocks(page, "script"):
        (tmp_path / script.split()[1]).write_text(script)  # The script starts with "# name.py".
    shell = f'life() {{ "{sys.executable}" -m conwaylab "$@"; }}; '
    examples = re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]
    for command, _, expected in (example.partition("\n") for example in examples):
        done = subprocess.run(
            ["bash", "-c", shell + command],
            capture_output=True,
            encoding="utf-8",
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "80", "LINES": "24"},
        )
        assert done.returncode == 0, done.stderr
        assert doctest.OutputChecker().check_output(expected, done.stdout, doctest.ELLIPSIS), (
            done.stdout
        )


@pages_with("pycon")
def test_python_prompts(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    test = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, page.name, "", 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test).failed == 0


@pages_with("python")
def test_scripts(page, tmp_path):
    script = "".join(blocks(page, "python"))
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    """Return the anchor that GitHub gives to each of a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings(page):
    for file, anchor in re.findall(r"\]\(([^)#]*)#([^)]+)\)", page.read_text("utf-8")):
        assert anchor in anchors(page.parent / (file or page.name)), f"{file}#{anchor}"
