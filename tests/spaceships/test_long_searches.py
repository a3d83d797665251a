"""Threads, memory, wicks that never end, partial results and checkpoints."""

import base64
import json
import zlib
from contextlib import suppress
from itertools import count

import numpy as np
import pytest

import conwaylab as life
from conwaylab import LifeError
from conwaylab.rules.registry import parse_rule
from conwaylab.solve import discovery as discovery_module
from conwaylab.solve.discovery import Discovery
from conwaylab.solve.specification import Specification
from conwaylab.spaceships import probing, queue
from conwaylab.spaceships.choosing import widest_strip
from conwaylab.spaceships.search import StripProgress, StripSearch
from conwaylab.system.deadline import Deadline
from tests.spaceships.ships import assert_is_answer, finished
from tests.support import oracle

EMPTY = (11, 0), 6, (0, 1), "B3/S23", "D2_+1"  # No ship answers this.
THREE_SHIPS = (7, 0), 4, (0, 2), "B3/S23", "C1"  # The light, middle and heavyweight ships do.


@pytest.fixture
def probers(monkeypatch):
    """List each Prober that is made, so that its work can be read."""
    made, start = [], probing.Prober.__init__
    monkeypatch.setattr(probing.Prober, "__init__", lambda *a: made.append(a[0]) or start(*a))
    return made


def stopped_after(checks, question, count_wanted=1, **options):
    """Return a Discovery whose time has run out after so many checks, unless it ended sooner."""
    discovery = Discovery(Specification(*question), count_wanted, **options)
    try:
        return discovery, not discovery.search(Deadline(checks, clock=count().__next__))
    except LifeError as error:
        assert "time ran out" in str(error)
        return discovery, False


@pytest.mark.parametrize("threads", [2, 7])
def test_threads_share_the_work_and_lose_none_of_it(threads, probers, monkeypatch):
    monkeypatch.setattr(discovery_module, "usable_threads", lambda wanted: wanted)
    monkeypatch.setattr(probing, "_SLICE_WORK", 3000)
    for each in (1, threads):
        assert life.discover(*EMPTY, threads=each) is None
    assert probers[1].work == pytest.approx(probers[0].work, rel=0.02)
    alone, shared = (finished(*THREE_SHIPS, count=50, threads=each) for each in (1, threads))
    assert set(alone[0].found) == set(shared[0].found) and alone[1] == shared[1] == ""
    assert len(alone[0].found) == 3


@pytest.mark.parametrize(
    "question",
    [((6, 0), 3, (0, 1), "B36/S012456"), ((8, 0), 6, (0, 2), "B356/S34578", "D2_+2")],
    ids=["wicks", "wicks of a shorter period"],
)
def test_a_search_ends_although_wicks_go_on_for_ever(question):
    discovery, caveat = finished(*question)
    assert not discovery.found and not caveat
    assert discovery.longest_partial().bounds.height > 50


@pytest.mark.slow
def test_the_queue_keeps_within_the_memory(monkeypatch):
    sizes, new_probes = [], queue.new_probes
    monkeypatch.setattr(queue, "new_probes", lambda *a: sizes.append(np.prod(a)) or new_probes(*a))
    question = (14, 0), 5, (0, 1), "B3678/S34678", "D2_+2"
    found = life.discover(*question, memory="6M", timeout=None)
    assert_is_answer(found, *question[:3], "D2_+2", oracle.life_like({3, 6, 7, 8}, {3, 4, 6, 7, 8}))
    assert 2 * max(sizes) <= (6 << 20) / 5


def test_too_little_memory_is_an_error_and_no_proof(monkeypatch):
    monkeypatch.setattr(queue, "_MEMORY_SHARES", 8000)
    with pytest.raises(LifeError, match="needs over 4 MB of memory: raise memory="):
        life.discover(*EMPTY, memory="4M")


def test_a_partial_result_has_a_front_that_moves():
    discovery = Discovery(Specification((0, 16), 7, (-1, 0), "B3/S23", "D2_+2"), 1)
    with pytest.raises(LifeError, match=r"there may be one: time ran out.*at a width of") as caught:
        discovery.search(Deadline(130, clock=count().__next__))
    cells = set(caught.value.partial)
    assert caught.value.partial.rule == "B3/S23"
    front = max(x for x, _ in cells) - 8  # The broken end cannot reach this far in one period.
    assert front > 3
    later = {(x + 1, y) for x, y in oracle.step(cells, 7)}
    assert {cell for cell in later if cell[0] < front} == {
        cell for cell in cells if cell[0] < front
    }


@pytest.mark.parametrize("question", [EMPTY, THREE_SHIPS], ids=["none", "several"])
def test_a_search_that_is_stopped_again_and_again_repeats_no_work(question, probers, tmp_path):
    whole, _ = finished(*question, count=50, threads=1)
    for runs in count(1):
        path = tmp_path / "ships.json"
        resumed, has_ended = stopped_after(24, question, 50, checkpoint=path, threads=1 + runs % 2)
        if has_ended:
            break
    assert runs > 3 and set(resumed.found) == set(whole.found)
    assert sum(each.work for each in probers[1:]) == pytest.approx(probers[0].work, rel=0.05)
    again, _ = finished(*question, count=50, checkpoint=path)
    assert again.found == resumed.found and not probers[-1].work


def test_a_search_resumes_from_any_moment(tmp_path):
    question = (6, 0), 4, (0, 1), "B3/S23"
    for checks in count():
        path = tmp_path / f"{checks}.json"
        has_ended = stopped_after(checks, question, checkpoint=path, threads=1)[1]
        assert life.discover(*question, checkpoint=path) is None
        if has_ended:
            break
    assert checks > 10


def test_no_row_of_an_earlier_strip_gets_into_the_queue():
    """A checkpoint is refused if it has a row that is too wide, even past the end of a path."""
    prober = probing.Prober(threads=1)
    prober.scratch_for(1000).sequence.array[:] = 0xFFFF
    strip = widest_strip(parse_rule("B36/S012456"), (6, 0), 3, (0, 1), "C1", is_upright=True)
    search = StripSearch(StripProgress(strip, visit_limit=1), 1 << 26)
    for _ in search.run(prober):
        assert search.progress().rows.max(initial=0) < 1 << strip.columns


def test_a_checkpoint_gives_further_ships_for_a_higher_count(tmp_path):
    path = tmp_path / "ships.json"
    first = life.discover(*THREE_SHIPS, checkpoint=path)
    assert life.discover(*THREE_SHIPS, checkpoint=path) == first
    more, _ = finished(*THREE_SHIPS, count=2, checkpoint=path)
    assert len(more.found) == 2 and first in more.found.values()


def with_bytes(record, start, data):
    """Change some bytes of a checkpoint's probes."""
    probes = bytearray(zlib.decompress(base64.b64decode(record["strip"]["probes"])))
    probes[start : start + len(data) or None] = data
    record["strip"]["probes"] = base64.b64encode(zlib.compress(probes)).decode()


@pytest.mark.parametrize(
    "damage",
    [
        lambda record: record.update(format="conwaylab search 2"),
        lambda record: record.update(ships=[[[0, 0], [1, 0]]]),
        lambda record: record.update(ships=[[]]),
        lambda record: record.pop("strip"),
        lambda record: record["strip"].update(width=99),
        lambda record: record["strip"].update(visit_limit=0),
        lambda record: record["strip"].update(length_limit=7),
        lambda record: record["strip"].update(probe_count=0),
        lambda record: record["strip"].update(probes=record["strip"]["probes"][:-8]),
        lambda record: with_bytes(record, 0, bytes(8)),
        lambda record: with_bytes(record, 8, b"\xff\xff"),
        lambda record: with_bytes(record, 16, b"\x09"),
        lambda record: with_bytes(record, -2, b"\xff\xff"),
    ],
)
def test_a_damaged_checkpoint_is_refused_and_left_alone(damage, tmp_path):
    path = tmp_path / "ships.json"
    stopped_after(60, EMPTY, checkpoint=path)
    damage(record := json.loads(path.read_text()))
    path.write_text(text := json.dumps(record))
    with pytest.raises(LifeError, match="is not a whole checkpoint of discover"):
        life.discover(*EMPTY, checkpoint=path)
    assert path.read_text() == text


@pytest.mark.parametrize(
    "change", [{0: (9, 0)}, {1: 5}, {2: (0, -1)}, {3: "B38/S23"}, {4: "gutter"}], ids=str
)
def test_the_checkpoint_of_another_search_is_refused(change, tmp_path):
    path = tmp_path / "ships.json"
    with suppress(LifeError):
        life.discover(*EMPTY, timeout=0, checkpoint=path)
    with pytest.raises(LifeError, match=r"another search: .*period 6.*width of 11"):
        life.discover(*(dict(enumerate(EMPTY)) | change).values(), checkpoint=path)
