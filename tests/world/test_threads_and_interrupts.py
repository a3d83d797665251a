"""A World stays whole through Ctrl-C, threads, processes and refused edits."""

import multiprocessing
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import conwaylab
from conwaylab import LifeError, World

ENGINES = ["grid", "tiles", "hashlife", "streamlife", "auto"]


def soup(rule="B3/S23", **options):
    return World.random((300, 200), 0.37, 5, rule=rule, edges="open", **options)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ENGINES)
def test_a_world_goes_on_after_ctrl_c(engine):
    world = soup("B34/S34", engine=engine).step()
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        world.step(10**15)
    assert world.step(3).pattern == soup("B34/S34").step(world.generation).pattern


def stepped(world):
    return world.step(200).pattern


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize(
    "method", ["threads", pytest.param("fork", marks=pytest.mark.posix), "spawn"]
)
def test_separate_worlds_in_threads_and_processes(method):
    worlds = [soup(engine=engine).step(5) for engine in ENGINES]
    worlds.append(World.random((4100, 3000), 0.4, 1, threads=2).step(8))  # starts the thread pool
    expected = [stepped(pickle.loads(pickle.dumps(world))) for world in worlds]
    pool = (
        ThreadPoolExecutor(5)
        if method == "threads"
        else multiprocessing.get_context(method).Pool(2)
    )
    with pool:
        assert list(pool.map(stepped, worlds)) == expected
    assert len(set(expected[:4])) == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_one_world_shared_between_threads(engine):
    world = soup(engine=engine)

    def use(_):
        for _ in range(10):
            assert world.step(7).population and world.raster((0, 0, 50, 50), 2).any()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(4)))
    assert (world.generation, world.pattern) == (280, soup().step(280).pattern)


def test_an_edit_that_is_refused_changes_nothing():
    world = World(conwaylab.pattern("acorn"), size=(9, 5))
    with pytest.raises(LifeError, match="does not fit"):
        world.paste(conwaylab.pattern("glider"), at=(7, 0))
    assert world.pattern == conwaylab.pattern("acorn")
