"""Worker processes that make a run's batches ahead of the step that needs them. They do not import torch.

Each is a new interpreter that runs `serve`. `multiprocessing` would not do: its forks hang under Qt, and its spawned
processes run the user's script again. A worker reads its job from a nameless file on its standard input, and writes
batches to its standard output. It ends at its next write once the training process has gone, however that ended.
"""

import mmap
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import traceback
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import IO, Any, TypeVar

from viewshift.errors import UserError

Batch = TypeVar("Batch")

_ALIGNMENT = 64  # bytes; each shared array starts at a multiple of this
_OFFSET_BYTES = 8
_PIPE_BYTES = 2**20  # Linux's own 64 kB would take hundreds of reads for one batch
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")
_ONE_THREAD = dict.fromkeys(_THREAD_COUNTS, "1")


def load_in_workers(
    load: Callable[[int], Any], steps: range, workers: int, received: Callable[[Any], Batch]
) -> Generator[Batch, None, None]:
    """Give `received(load(step))` for each step in order. Closing the generator ends the workers.

    Args:
        load: Runs in the workers, which take the steps in turn. It is pickled, and they share its arrays.
        steps: The steps whose batches are wanted.
        workers: How many processes to start, at least one.
        received: Runs on a thread of this process as soon as a batch has arrived.

    Raises:
        UserError: If `load` raised one, or a worker was killed.
    """
    workers = min(workers, len(steps))
    with ExitStack() as stack:
        job = stack.enter_context(tempfile.TemporaryFile(prefix="viewshift-"))
        _write_job(job, (load, steps))
        readers = ThreadPoolExecutor(max(1, workers), "viewshift-loading")
        processes = []
        for index in range(workers):
            processes.append(stack.enter_context(_start_worker(job, index, workers)))
        stack.enter_context(readers)
        for process in processes:  # on leaving, the kills come first, and release the threads that are reading
            stack.callback(process.kill)

        def receive(index: int) -> Batch:
            return received(_read_batch(processes[index % workers]))

        waiting: deque[Future[Batch]] = deque(readers.submit(receive, index) for index in range(workers))
        for index in range(len(steps)):
            batch = waiting.popleft().result()
            if index + workers < len(steps):
                waiting.append(readers.submit(receive, index + workers))
            yield batch


def _start_worker(job: IO[bytes], index: int, workers: int) -> subprocess.Popen[bytes]:
    code = f"from {__name__} import serve; serve({index}, {workers})"
    return subprocess.Popen(
        [sys.executable, "-P", "-c", code],
        stdin=job,
        stdout=subprocess.PIPE,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        # Ctrl-C must reach only the training process, which saves before it stops.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )


def _read_batch(process: subprocess.Popen[bytes]) -> Any:
    assert process.stdout is not None
    try:
        batch = pickle.load(process.stdout)  # written by our own worker, never by a user
    except (EOFError, pickle.UnpicklingError):
        raise UserError(
            "a process that loads batches has ended, perhaps for want of memory; resume the run with fewer workers"
        ) from None
    if isinstance(batch, Exception):
        raise batch
    return batch


def _write_job(file: IO[bytes], job: object) -> None:
    """Write the job's arrays, then the rest of its pickle with the arrays' places, then where that begins.

    Workers map the arrays into memory, so a data set of gigabytes is held once however many of them there are.
    """
    places = []

    def write_array(buffer: pickle.PickleBuffer) -> None:
        file.write(bytes(-file.tell() % _ALIGNMENT))
        start = file.tell()
        file.write(buffer.raw())
        places.append((start, file.tell()))

    try:
        pickled = pickle.dumps(job, protocol=5, buffer_callback=write_array)
        index_start = file.tell()
        pickle.dump((pickled, places), file)
        file.write(index_start.to_bytes(_OFFSET_BYTES, "little"))
        file.flush()
    except OSError as error:
        raise UserError(
            f"{tempfile.gettempdir()}: cannot hold the training examples for the workers ({error.strerror}); "
            "name another folder in TMPDIR, or set workers=0"
        ) from None


def _read_job(descriptor: int) -> Any:
    content = memoryview(mmap.mmap(descriptor, 0, access=mmap.ACCESS_COPY))
    index_start = int.from_bytes(content[-_OFFSET_BYTES:], "little")
    pickled, places = pickle.loads(content[index_start:-_OFFSET_BYTES])
    return pickle.loads(pickled, buffers=[content[start:end] for start, end in places])


def serve(index: int, workers: int) -> None:
    """Be worker number `index`: write the batch of every `workers`-th step, or the error that prevents it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # a cluster's scheduler sends it to every process of a job
    output = sys.stdout.buffer
    sys.stdout = sys.stderr  # so that nothing printed lands among the batches
    if sys.platform == "linux":
        import fcntl

        with suppress(PermissionError):  # the user's pipes have reached their limit
            fcntl.fcntl(output, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    with suppress(OSError):  # the training process has gone
        for batch in _batches_or_error(index, workers):
            pickle.dump(batch, output, protocol=5)
            output.flush()
    os._exit(0)  # an ordinary exit would flush the broken pipe again, and complain


def _batches_or_error(index: int, workers: int) -> Generator[Any, None, None]:
    try:
        load, steps = _read_job(sys.stdin.fileno())
        for step in steps[index::workers]:
            yield load(step)
    except UserError as error:
        yield UserError(str(error))
    except Exception:
        yield RuntimeError(f"A process that loads batches failed:\n{traceback.format_exc()}")
