"""What runs on an executor's workers."""

import os
import socket
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import NamedTuple

import numpy as np

from rotund import _core
from rotund._checks import Array
from rotund._tables import Table


class Cell(NamedTuple):
    """One run of a sweep. `table` is the key of its table, or empty for a generator."""

    packed: bytes
    table: str
    threads: int


class Lacking(NamedTuple):
    """The answer of a worker that cannot reach a cell's file."""

    worker: tuple[str, int]


def run_cell(cell: Cell, values: Array | None, stopped: Callable[[], bool]) -> bytes:
    """Return the cell's line of CSV. No executor can cancel a running call, hence `stopped`."""

    def check(_: float) -> None:
        if stopped():
            raise CancelledError

    table = Table(np.require(values, np.float64, ["C", "A"])) if cell.table else None
    return _core.run_cell(cell.packed, table, cell.threads, check)


# By folder and path: the tables that were sent here. Only the latest sweep's are kept.
_received: dict[str, dict[str, Array]] = {}


def run_cell_from(cell: Cell, path: str, values: Array | None, attempt: int) -> bytes | Lacking:
    """Run a cell on the table that is sent along, was sent before, or is in the file `path`.

    A cell that uses the file stops when it is removed. `attempt` keeps an executor that remembers
    results from repeating a `Lacking`.
    """
    global _received
    folder = os.path.dirname(path)
    if values is None:
        values = _received.get(folder, {}).get(path)
    else:
        _received = {folder: _received.get(folder, {}) | {path: values}}
    if values is not None:
        return run_cell(cell, values, lambda: False)
    try:
        values = np.load(path, mmap_mode="r")
    except OSError:
        return Lacking((socket.gethostname(), os.getpid()))
    return run_cell(cell, values, lambda: not os.path.exists(path))
