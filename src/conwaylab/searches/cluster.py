"""A Dask cluster that says in one line what is wrong with it.

Left to itself, Dask waits in silence for workers that cannot run a task, and logs its own troubles
as tracebacks. So a thread here keeps asking who is there, and checks each newcomer.
"""

import logging
import pickle
import pkgutil
import re
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any

from conwaylab import __version__
from conwaylab.compiler.cache import source_digest
from conwaylab.core.errors import LifeError, RunError, printable, quoted
from conwaylab.system.workers import first_result, run_in_background

BUILD = source_digest()  # two commits can have one version number

_CONNECT_SECONDS = 4
_ANSWER_SECONDS = 60
_WATCH_SECONDS = 0.5
_DASKS_LOGS = "distributed", "tornado", "asyncio"
# Asked through the standard library, which a machine has even if it lacks this package.
_QUESTIONS = "conwaylab:__version__", f"{__name__}:BUILD"
_SAME = "install the same conwaylab on every machine"

_log = logging.getLogger("conwaylab")


@contextmanager
def cluster_at(scheduler: Any) -> Iterator["DaskCluster"]:
    """`scheduler` is an address, or a Client, which is left open and keeps its own logging."""
    try:
        import distributed
    except ImportError:
        raise LifeError("a scheduler needs the cluster extra: conwaylab[cluster]") from None
    with ExitStack() as stack:
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        elif isinstance(scheduler, str) and scheduler.strip():
            names = [
                name for name in logging.root.manager.loggerDict if name.startswith(_DASKS_LOGS)
            ]
            for log in map(logging.getLogger, names):
                stack.callback(log.setLevel, log.level)
                log.setLevel(logging.CRITICAL + 1)
            client = first_result(run_in_background(partial(_connect, scheduler)))
            stack.callback(_close, client)
        else:
            raise LifeError(f"a scheduler is an address or a Dask Client, not {quoted(scheduler)}")
        stack.callback((is_over := threading.Event()).set)
        yield DaskCluster(client, is_over)


def _connect(address: str) -> Any:
    from distributed import Client
    from distributed.versions import VersionMismatchWarning

    try:
        with warnings.catch_warnings(record=True) as heard:
            warnings.simplefilter("always", VersionMismatchWarning)
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = printable(str(error))[:120]
        raise LifeError(f"cannot reach the scheduler {quoted(address)}: {cause}") from None
    tables = "".join(str(each.message) for each in heard if each.category is VersionMismatchWarning)
    if packages := re.findall(r"(?m)^\| ([a-z]\S*)", tables):
        _log.warning("The cluster has other versions of %s.", printable(", ".join(packages)))
    return client


def _close(client: Any) -> None:
    with suppress(Exception):  # a scheduler that has gone cannot say goodbye
        client.close(timeout=1)


class DaskCluster:
    """`count` is how many jobs run at once, and follows the workers as they come and go."""

    def __init__(self, client: Any, is_over: threading.Event) -> None:
        self._client, self._is_over = client, is_over
        self._checked: set[str] = set()
        self._has_workers: bool | None = None
        self.count = 1
        first_result(run_in_background(self._check_all))
        self._watching: Future[Any] = run_in_background(self._watch)

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """A worker dies of a task that it cannot unpickle, so unpickling is made the task."""
        import cloudpickle

        call, key = cloudpickle.dumps(_Call(work, arguments)), f"{work.__name__}-{uuid.uuid4()}"
        with self._explaining():
            return self._client.submit(pickle.loads, call, key=key)

    def result(self, future: Any) -> Any:
        with self._explaining():
            return first_result(self._watching, run_in_background(future.result))

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (LifeError, MemoryError):
            raise
        except Exception as error:
            if isinstance(error, ImportError):  # a batch has reached a worker before its check
                first_result(run_in_background(self._check_workers))
            raise RunError(self._cause(error)) from error

    def _cause(self, error: Exception) -> str:
        if self._client.status != "running" or isinstance(error, OSError):
            silence = f" for {_ANSWER_SECONDS} seconds" * isinstance(error, TimeoutError)
            return f"lost the scheduler: it has stopped, or has been out of reach{silence}"
        return f"the cluster failed: {printable(str(error) or type(error).__name__)[:200]}"

    def _check_all(self) -> None:
        with self._explaining():
            _require_same("the scheduler", *map(self._ask_scheduler, _QUESTIONS))
            self._check_workers()

    def _watch(self) -> None:
        while not self._is_over.wait(_WATCH_SECONDS):
            self._check_workers()

    def _check_workers(self) -> None:
        client = self._client
        threads = client.sync(client.scheduler.ncores, callback_timeout=_ANSWER_SECONDS)
        if not threads and self._has_workers is not False:
            news = "has lost every worker" if self._has_workers else "has no workers yet"
            _log.warning("The cluster %s. Waiting for one.", news)
        self._has_workers, self.count = bool(threads), sum(threads.values()) or 1
        if new := sorted(threads.keys() - self._checked):
            versions, builds = (self._ask_workers(new, name) for name in _QUESTIONS)
            for worker in versions.keys() & builds.keys():
                _require_same(f"worker {printable(worker)}", versions[worker], builds[worker])
                self._checked.add(worker)

    def _ask_scheduler(self, name: str) -> object:
        try:
            return self._client.run_on_scheduler(
                pkgutil.resolve_name, name, callback_timeout=_ANSWER_SECONDS
            )
        except (ImportError, AttributeError) as error:
            return error

    def _ask_workers(self, workers: list[str], name: str) -> dict[str, object]:
        """Those that have left, or are slow to answer, are left out."""
        answers: dict[str, object] = {}
        with suppress(TimeoutError):
            answers = self._client.run(
                pkgutil.resolve_name,
                name,
                workers=workers,
                on_error="return",
                callback_timeout=_ANSWER_SECONDS,
            )
        return {worker: each for worker, each in answers.items() if not isinstance(each, OSError)}


def _require_same(who: str, version: object, build: object) -> None:
    """Each answer is the value, or the error of importing it."""
    if isinstance(version, ModuleNotFoundError):
        raise RunError(f"{who} lacks conwaylab: {_SAME}")
    if isinstance(version, str) and version != __version__:
        raise RunError(f"{who} has conwaylab version {quoted(version)}, not {__version__}: {_SAME}")
    if isinstance(build, Exception) and "conwaylab" not in str(build):
        raise RunError(f"{who} cannot load conwaylab: {printable(str(build))[:200]}")
    if build != BUILD:
        raise RunError(f"{who} has another build of conwaylab version {__version__}: {_SAME}")


class _Call:
    """To unpickle this is to make the call."""

    def __init__(self, work: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self._parts = BUILD, work, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return _run_if_same, self._parts


def _run_if_same(build: str, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    if build != BUILD:
        raise ImportError("a worker has another build of conwaylab")
    return work(*arguments)
