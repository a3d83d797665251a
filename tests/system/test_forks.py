"""A fork in the middle of a step or a compile harms neither process."""

import os

import pytest

import conwaylab
from tests.support import oracle
from tests.support.commands import python

ACORN = set(conwaylab.pattern("acorn"))


FORKING = """
import multiprocessing, signal, threading, time
import conwaylab as life

def soup():
    return life.World.random(*{shape}, rule="B34/S34", threads=2, **{options})

def use_for_ever():
    while not is_over:
        {work}

def check():
    signal.alarm(120)
    assert world.step(3).pattern == soup().step(world.generation).pattern

signal.alarm(180)
world, is_over, children = soup(), False, []
(user := threading.Thread(target=use_for_ever)).start()
for pause in (0, 0.01, 0.03, 0.1):
    time.sleep(pause)
    children.append(multiprocessing.get_context("fork").Process(target=check))
    children[-1].start()
is_over = True
for child in children:
    child.join()
user.join()
check()
print(*(child.exitcode for child in children))
"""


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize(
    ("size", "options", "work"),
    [
        ((90, 70), {"edges": "open", "engine": "tiles"}, "world.step(10**9, timeout=0.6)"),
        ((90, 70), {"edges": "open", "engine": "hashlife"}, "world.step(10**9, timeout=0.6)"),
        ((90, 70), {"edges": "open"}, "world.step().pattern.bounds; world[1, 2] = world[1, 2]"),
        ((4100, 3000), {"edges": "torus"}, "world.step(10**9, timeout=0.6)"),
    ],
)
def test_a_child_forked_in_mid_step_gets_a_whole_generation(size, options, work):
    script = FORKING.format(shape=(size, 0.37, 5), options=options, work=work)
    assert python(script).split() == ["0"] * 4


@pytest.mark.posix
@pytest.mark.parametrize("first", ["", "import logging"])
def test_a_fork_waits_for_a_step_that_is_starting_its_threads(first):
    """Their first start imports logging, which has a lock and a fork hook of its own."""
    script = f"""if True:
        import os, signal, sys, threading, time
        from conwaylab.system import forks, threads
        {first}
        def step():
            with forks.defer_forks():
                is_stepping.set()
                time.sleep(0.3)
                threads.run_range_in_parallel(lambda *span: spans.append(span), 5, 2)
        signal.alarm(30)
        is_stepping, spans = threading.Event(), []
        threading.Thread(target=step).start()
        is_stepping.wait()
        sys.unraisablehook = lambda error: print(error.exc_value)
        if os.fork():
            os.wait()
        else:
            print(sorted(spans))"""
    assert python(script) == "[(0, 0, 2), (1, 2, 5)]\n"


@pytest.mark.slow
@pytest.mark.posix
def test_a_fork_in_mid_compile_spoils_neither_process(tmp_path):
    script = """if True:
        import glob, os, signal, sys, threading, time
        import conwaylab as life
        signal.alarm(150)
        world = life.World(life.pattern("acorn"), engine="tiles")
        (user := threading.Thread(target=world.step, args=[50])).start()
        while not glob.glob("conwaylab-*/log"):
            time.sleep(0.01)
        if not os.fork():
            signal.alarm(60)
            print(world.generation, world.population, flush=True)
            sys.exit()
        user.join()
        print(sorted(world.pattern))"""
    env = os.environ | {"CONWAYLAB_CACHE": str(tmp_path), "TMPDIR": str(tmp_path)}
    assert python(script, env=env, cwd=tmp_path) == f"0 7\n{sorted(oracle.step(ACORN, 50))}\n"
