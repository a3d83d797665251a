"""Running jobs on a Dask cluster, and reporting any fault of the cluster in one line.

Left to itself, Dask waits in silence for workers that cannot run a task, and logs its own troubles
as tracebacks. So its logging is turned off, and a thread polls the scheduler for its workers. Each
new worker is checked for the same build of this package as the client has.

Dask's blocking calls are made on other threads, by `run_in_background`, so that Ctrl-C can
interrupt the wait for them.
"""

import logging
import pickle
import re
import threading
import uuid
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pkgutil import resolve_name
from typing import Any, NamedTuple

from conwaylab import __version__
from conwaylab.compiler.cache import source_digest
from conwaylab.core.errors import LifeError, RunError, printable, quoted
from conwaylab.system.workers import first_result, run_in_background

BUILD = source_digest()  # The version is not enough, because two commits can share one.

_CONNECT_SECONDS = 4
_REPLY_SECONDS = 60
_POLL_SECONDS = 0.5
_DASK_LOGGERS = "distributed", "tornado", "asyncio"
# Other machines look these up with `resolve_name`, which they have even if they lack this package.
_VERSION_AND_BUILD = "conwaylab:__version__", f"{__name__}:BUILD"

_log = logging.getLogger("conwaylab")


@contextmanager
def open_cluster(scheduler: Any) -> Iterator["DaskCluster"]:
    """Connect to a scheduler's address, or use a Client, which stays open and keeps its logging."""
    try:
        import distributed
    except ImportError:
        raise LifeError("a scheduler needs the cluster extra: conwaylab[cluster]") from None
    with ExitStack() as stack:
        if isinstance(scheduler, distributed.Client):
            client = scheduler
        elif isinstance(scheduler, str) and scheduler.strip():
            for name in list(logging.root.manager.loggerDict):
                if name.startswith(_DASK_LOGGERS):
                    logger = logging.getLogger(name)
                    stack.callback(logger.setLevel, logger.level)
                    logger.setLevel(logging.CRITICAL + 1)
            client = first_result(run_in_background(lambda: _connect(scheduler)))
            stack.callback(_close, client)
        else:
            raise LifeError(f"a scheduler is an address or a Dask Client, not {quoted(scheduler)}")
        finished = threading.Event()
        stack.callback(finished.set)
        yield DaskCluster(client, finished)


def _connect(address: str) -> Any:
    """Return a Client for an address, and log one line if the cluster's packages are different."""
    from distributed import Client
    from distributed.versions import VersionMismatchWarning as Mismatch

    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", Mismatch)
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        cause = printable(str(error))[:120]
        raise LifeError(f"cannot reach the scheduler {quoted(address)}: {cause}") from None
    # Dask's warning is a table, whose rows start with a bar and the name of a package.
    tables = "".join(str(each.message) for each in caught if each.category is Mismatch)
    if packages := re.findall(r"(?m)^\| ([a-z]\S*)", tables):
        _log.warning("The cluster has other versions of %s.", printable(", ".join(packages)))
    return client


def _close(client: Any) -> None:
    with suppress(Exception):  # Closing fails if the scheduler has gone.
        client.close(timeout=1)


class DaskCluster:
    """A DaskCluster runs jobs as a WorkerPool does. It polls its workers until `finished` is set.

    `count` is how many jobs can run at once, which changes as workers come and go.
    """

    def __init__(self, client: Any, finished: threading.Event) -> None:
        self._client = client
        self._checked_workers: set[str] = set()
        self._had_workers: bool | None = None  # at the last poll, if there has been one
        self.count = 1
        first_result(run_in_background(self._check_cluster))
        self._polling = run_in_background(lambda: self._poll_workers(finished))

    def submit(self, work: Callable[..., Any], *arguments: Any) -> Any:
        """Queue the call `work(*arguments)`, and return Dask's future for its result.

        A worker dies if it cannot unpickle a task. So the task is `pickle.loads` itself, which
        turns that failure into an ordinary exception.
        """
        import cloudpickle

        call = cloudpickle.dumps(_PickledCall(work, arguments))
        with self._translate_errors():
            return self._client.submit(pickle.loads, call, key=f"{work.__name__}-{uuid.uuid4()}")

    def result(self, future: Any) -> Any:
        """Wait for a job's result, or raise the first fault that polling finds."""
        with self._translate_errors():
            return first_result(self._polling, run_in_background(future.result))

    @contextmanager
    def _translate_errors(self) -> Iterator[None]:
        """Turn any of Dask's exceptions into a RunError of one line."""
        try:
            yield
        except (LifeError, MemoryError):
            raise
        except Exception as error:
            if isinstance(error, ImportError):  # A job has reached a worker before it was checked.
                first_result(run_in_background(self._check_workers))
            if self._client.status == "running" and not isinstance(error, OSError):
                cause = printable(str(error) or type(error).__name__)[:200]
                raise RunError(f"the cluster failed: {cause}") from error
            duration = f" for {_REPLY_SECONDS} seconds" if isinstance(error, TimeoutError) else ""
            message = f"lost the scheduler: it has stopped, or has been out of reach{duration}"
            raise RunError(message) from error

    def _check_cluster(self) -> None:
        with self._translate_errors():
            _require_same_build("the scheduler", *map(self._ask_scheduler, _VERSION_AND_BUILD))
            self._check_workers()

    def _poll_workers(self, finished: threading.Event) -> None:
        while not finished.wait(_POLL_SECONDS):
            self._check_workers()

    def _check_workers(self) -> None:
        """Update `count`, warn once if there are no workers, and check each new worker's build."""
        threads = self._client.sync(self._client.scheduler.ncores, callback_timeout=_REPLY_SECONDS)
        if not threads and self._had_workers is not False:
            problem = "has lost every worker" if self._had_workers else "has no workers yet"
            _log.warning("The cluster %s. Waiting for one.", problem)
        self._had_workers = bool(threads)
        self.count = sum(threads.values()) or 1
        if new_workers := sorted(threads.keys() - self._checked_workers):
            versions, builds = (self._ask_workers(new_workers, name) for name in _VERSION_AND_BUILD)
            for worker in versions.keys() & builds.keys():
                _require_same_build(f"worker {printable(worker)}", versions[worker], builds[worker])
                self._checked_workers.add(worker)

    def _ask_scheduler(self, name: str) -> object:
        """Return the value of `module:attribute` on the scheduler, or the error of importing it."""
        try:
            return self._client.run_on_scheduler(
                resolve_name, name, callback_timeout=_REPLY_SECONDS
            )
        except (ImportError, AttributeError) as error:
            return error

    def _ask_workers(self, workers: list[str], name: str) -> dict[str, object]:
        """Do as `_ask_scheduler` does on each worker. Any that has left, or is slow, is omitted."""
        options = {"workers": workers, "on_error": "return", "callback_timeout": _REPLY_SECONDS}
        try:
            replies = self._client.run(resolve_name, name, **options)
        except TimeoutError:
            return {}
        return {worker: each for worker, each in replies.items() if not isinstance(each, OSError)}


def _require_same_build(machine: str, version: object, build: object) -> None:
    """Raise a RunError unless a machine's replies match this build. Either may be an exception."""
    advice = "install the same conwaylab on every machine"
    if isinstance(version, ModuleNotFoundError):
        raise RunError(f"{machine} lacks conwaylab: {advice}")
    if isinstance(version, str) and version != __version__:
        versions = f"{quoted(version)}, not {__version__}"
        raise RunError(f"{machine} has conwaylab version {versions}: {advice}")
    # An error that names this package means that its modules differ. Others are of a dependency.
    if isinstance(build, Exception) and "conwaylab" not in str(build):
        raise RunError(f"{machine} cannot load conwaylab: {printable(str(build))[:200]}")
    if build != BUILD:
        raise RunError(f"{machine} has another build of conwaylab version {__version__}: {advice}")


class _PickledCall(NamedTuple):
    """Unpickling a _PickledCall calls `work(*arguments)`, and gives the result of that call."""

    work: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return _call_if_same_build, (BUILD, self.work, self.arguments)


def _call_if_same_build(build: str, work: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    if build != BUILD:
        raise ImportError("a worker has another build of conwaylab")
    return work(*arguments)
