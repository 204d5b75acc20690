"""Running a sweep's cells on a `concurrent.futures` executor."""

import os
import queue
import tempfile
import threading
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from rotund._checks import Array
from rotund._workers import Cell, run_cell, run_cell_from

# The cells' lines as they finish, and None now and then meanwhile. Closing it stops what is left.
Lines: TypeAlias = Generator[bytes | None, None, None]
Tables: TypeAlias = Callable[[str], Array]


class Running:
    """Futures of Dask or of an executor, in the order in which they finish."""

    def __init__(self) -> None:
        self.cells: dict[Any, Cell] = {}
        self._finished: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def add(self, future: Any, cell: Cell) -> None:
        self.cells[future] = cell
        future.add_done_callback(self._finished.put)

    def next(self) -> tuple[Any, Cell] | None:
        try:
            future = self._finished.get(timeout=0.1)
        except queue.Empty:
            return None
        return future, self.cells.pop(future)

    def results(self) -> Lines:
        while self.cells:
            finished = self.next()
            yield finished and finished[0].result()


def executor_lines(executor: Executor, cells: list[Cell], table: Tables) -> Lines:
    # A subclass, such as InterpreterPoolExecutor, need not share this interpreter's objects.
    if type(executor) is ThreadPoolExecutor:
        return _thread_lines(executor, cells, table)
    local = isinstance(executor, ProcessPoolExecutor | ThreadPoolExecutor)
    return (_process_lines if local else _remote_lines)(executor, cells, table)


@contextmanager
def _cancelling() -> Generator[Running, None, None]:
    running = Running()
    try:
        yield running
    except BrokenExecutor:
        # It is failing these futures itself, and Python 3.11's pool dies on a cancelled one.
        running.cells.clear()
        raise
    finally:
        for future in running.cells:
            future.cancel()


def _thread_lines(executor: Executor, cells: list[Cell], table: Tables) -> Lines:
    tables = _tables_of(cells, table)
    stop = threading.Event()
    try:
        with _cancelling() as running:
            for cell in cells:
                future = executor.submit(run_cell, cell, tables.get(cell.table), stop.is_set)
                running.add(future, cell)
            yield from running.results()
    finally:
        stop.set()


def _process_lines(executor: Executor, cells: list[Cell], table: Tables) -> Lines:
    """Workers map each table from a temporary file, whose removal stops their running cells.

    Generators have an empty file for that.
    """
    # On NFS, a folder cannot be removed while a stopping worker still maps a file of it.
    scratch = tempfile.TemporaryDirectory(prefix="rotund-", ignore_cleanup_errors=True)
    with scratch as folder, _cancelling() as running:
        paths = {cell.table: os.path.join(folder, f"table{cell.table}.npy") for cell in cells}
        for key, path in paths.items():
            np.save(path, table(key) if key else np.empty(0))
        for cell in cells:
            running.add(executor.submit(run_cell_from, cell, paths[cell.table]), cell)
        yield from running.results()


def _remote_lines(executor: Executor, cells: list[Cell], table: Tables) -> Lines:
    tables = _tables_of(cells, table)
    with _cancelling() as running:
        for cell in cells:
            running.add(executor.submit(run_cell, cell, tables.get(cell.table)), cell)
        yield from running.results()


def _tables_of(cells: list[Cell], table: Tables) -> dict[str, Array]:
    return {key: table(key) for key in {cell.table for cell in cells} if key}
