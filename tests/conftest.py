import gc
import math
import os
import shutil
import signal
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from conwaylab import LifeError
from conwaylab.arrays import evolve
from conwaylab.compiler.cpu import kernels
from conwaylab.compiler.cpu.target import host_targets
from conwaylab.system.folders import cache_folder, data_folder
from conwaylab.system.threads import core_count
from conwaylab.world import array_cells
from tests.support import commands
from tests.support.environment import CASES, require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)
# Without cached bytecode, each of the hundreds of commands would start a third slower.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.pop("CONWAYLAB_PATTERNS", None)
os.environ.pop("CONWAYLAB_RULES", None)
os.environ["MPLBACKEND"] = "Agg"  # On a desktop, pyplot would otherwise start a window system.

forget_losses = kernels._loss_without.cache_clear  # A test may patch the function itself.

DEBIANS_TOOLS = {"bgolly", "golly_patterns", "browser", "firefox"}
SYSTEMS = {
    "posix": os.name == "posix",
    "linux": sys.platform == "linux",
    "windows": os.name == "nt",
}


def pytest_xdist_auto_num_workers():
    """Use one extra worker, because tests also wait on browsers, terminals and clusters."""
    return core_count() + 1


def pytest_collection_modifyitems(items):
    for item in items:
        if DEBIANS_TOOLS & set(item.fixturenames):
            item.add_marker(pytest.mark.posix)
        for mark, is_here in SYSTEMS.items():
            if item.get_closest_marker(mark) and not is_here:
                item.add_marker(pytest.mark.skip(f"only for {mark}"))


def pytest_collection_finish():
    """Stop the garbage collector from scanning every test, and all that the tests import."""
    gc.freeze()
    gc.set_threshold(20_000)


@cache
def why_no_gpu():
    from conwaylab.engines.gpu.driver import on_gpu

    try:
        with on_gpu():
            return None
    except LifeError as error:
        return str(error)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and why_no_gpu():
        pytest.skip(why_no_gpu())


@pytest.fixture
def mock():
    from tests.support import mock_gpu

    with mock_gpu.installed() as driver:
        yield driver


@pytest.fixture(params=["mock", pytest.param("real", marks=pytest.mark.gpu)])
def each_gpu(request):
    """Run the test once on the mock driver, and once on a real GPU if there is one."""
    if request.param == "mock":
        request.getfixturevalue("mock")
    return request.param


@pytest.fixture(scope="session")
def bgolly():
    require(shutil.which("bgolly"), "bgolly")
    return shutil.which("bgolly")


@pytest.fixture(scope="session")
def golly_patterns():
    folder = Path("/usr/share/golly/Patterns")
    require(folder.is_dir(), "Golly's pattern collection")
    return folder


@pytest.fixture(scope="module")
def browser():
    from tests.support import pages

    require(shutil.which("chromium"), "chromium")
    with pages.chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    from tests.support import pages

    require(program := shutil.which("firefox-esr") or shutil.which("firefox"), "Firefox")
    with pages.firefox(program, tmp_path_factory.mktemp("profile")) as firefox:
        yield firefox


@pytest.fixture
def server():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def visit(browser, server):
    from tests.support import pages

    with pages.visiting(browser, server) as visit:
        yield visit


@pytest.fixture(scope="session")
def cases():
    return CASES


def keep_data_in(folder, monkeypatch):
    """Keep autosaves and checkpoints out of the real user's folders, on any system."""
    monkeypatch.setenv("CONWAYLAB_CACHE", str(cache_folder()))  # on Windows it would move too
    for setting in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(setting, str(folder))
    assert data_folder().is_relative_to(folder)


@pytest.fixture(autouse=True, scope="session")
def private_data_folder_for_shared_fixtures(tmp_path_factory):
    with pytest.MonkeyPatch.context() as monkeypatch:
        keep_data_in(tmp_path_factory.mktemp("data"), monkeypatch)
        yield


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    keep_data_in(tmp_path / "data", monkeypatch)


@pytest.fixture(autouse=True)
def no_stepper_outlives_its_test():
    """Steppers are cached between calls, and would carry a test's patches into the next."""
    yield
    evolve._cached_job.cache_clear()
    array_cells.cached_stepper.cache_clear()
    forget_losses()


@pytest.fixture(autouse=True)
def no_command_outlives_its_test():
    yield
    while commands.STARTED:
        commands.STARTED.pop().kill()


@pytest.fixture
def compiled(monkeypatch):
    """Give every rule a kernel of its own, however small the job."""
    monkeypatch.setattr(kernels, "_loss_without", lambda *key: kernels._Loss(math.inf))


@pytest.fixture
def uncompiled(monkeypatch):
    """Run every array from its rule's tables, however large the job."""
    monkeypatch.setattr(kernels, "_loss_without", lambda *key: kernels._Loss(-math.inf))


@pytest.fixture(params=["uncompiled", "compiled"])
def each_way(request):
    request.getfixturevalue(request.param)


@pytest.fixture(params=list(host_targets()))
def each_cpu(request, monkeypatch):
    monkeypatch.setenv("CONWAYLAB_CPU", request.param)


@pytest.fixture
def engines_only(compiled, monkeypatch):
    """Step every World in an engine, and every array by its rule's own kernel."""
    monkeypatch.setattr(array_cells, "suits_array", lambda setup: False)
