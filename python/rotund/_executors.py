"""Running a sweep's cells on a `concurrent.futures` executor."""

import os
import queue
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeAlias

import numpy as np

from rotund._checks import Array
from rotund._workers import Cell, Lacking, run_cell, run_cell_from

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


def executor_lines(executor: Executor, cells: list[Cell], table: Tables) -> Lines:
    # A subclass, such as InterpreterPoolExecutor, need not share this interpreter's objects.
    in_process = type(executor) is ThreadPoolExecutor
    return (_thread_lines if in_process else _process_lines)(executor, cells, table)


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
    tables = {key: table(key) for key in {cell.table for cell in cells} if key}
    stop = threading.Event()
    try:
        with _cancelling() as running:
            for cell in cells:
                future = executor.submit(run_cell, cell, tables.get(cell.table), stop.is_set)
                running.add(future, cell)
            while running.cells:
                finished = running.next()
                yield finished and finished[0].result()
    finally:
        stop.set()


def _process_lines(executor: Executor, cells: list[Cell], table: Tables) -> Lines:
    """Workers map each table from a temporary file. One that cannot see it gets it by message.

    Removing the files is what stops the running cells, so generators have an empty one.
    """

    def values_of(key: str) -> Array:
        return table(key) if key else np.empty(0)

    # On NFS, a folder cannot be removed while a stopping worker still maps a file of it.
    scratch = tempfile.TemporaryDirectory(prefix="rotund-", ignore_cleanup_errors=True)
    with scratch as folder, _cancelling() as running:
        paths = {cell.table: os.path.join(folder, f"table{cell.table}.npy") for cell in cells}
        for key, path in paths.items():
            np.save(path, values_of(key))
        attempts: Counter[Cell] = Counter()

        def submit(cell: Cell, send: bool = False) -> Any:
            attempts[cell] += 1
            values = values_of(cell.table) if send else None
            future = executor.submit(run_cell_from, cell, paths[cell.table], values, attempts[cell])
            running.add(future, cell)
            return future

        for cell in cells:
            submit(cell)
        # An executor cannot address a worker. So each one that lacks a table is owed one copy at a
        # time, and the other cells that it turned down wait until that copy has been used.
        deliveries: dict[tuple[Lacking, str], Any] = {}
        waiting: dict[Any, list[Cell]] = {}
        while running.cells:
            if (finished := running.next()) is None:
                yield None
                continue
            future, cell = finished
            answer = future.result()
            if not isinstance(answer, Lacking):
                yield answer
                for other in waiting.pop(future, []):
                    submit(other)
            elif not cell.table:
                submit(cell, send=True)
            elif (delivery := deliveries.get((answer, cell.table))) in waiting:
                waiting[delivery].append(cell)
            else:
                delivery = deliveries[answer, cell.table] = submit(cell, send=True)
                waiting[delivery] = []
