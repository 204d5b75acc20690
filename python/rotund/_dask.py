"""Running a sweep's cells on Dask. Importing this module imports it."""

from collections import Counter
from concurrent.futures import CancelledError
from typing import Any

from distributed import KilledWorker, get_worker

from rotund._checks import Array
from rotund._errors import Error
from rotund._executors import Lines, Running, Tables
from rotund._workers import Cell, run_cell

_MOST_RETRIES = 5  # of one cell; more suggest that the cell itself kills its workers


def dask_lines(client: Any, cells: list[Cell], table: Tables) -> Lines:
    """Dask reruns a dead worker's tasks, but cancels those whose scattered table died with it."""
    if client.asynchronous:
        raise Error("a sweep needs a Dask client that is not asynchronous")
    scattered: dict[str, Any] = {}
    kills: Counter[Cell] = Counter()
    cancellations: Counter[Cell] = Counter()
    running = Running()

    def submit(cell: Cell) -> None:
        key = cell.table
        if key and (key not in scattered or scattered[key].status != "finished"):
            scattered[key] = _scatter(client, table(key))
        # Pure tasks would share keys with other sweeps, and with this cell's cancelled attempt.
        running.add(client.submit(_run_on_worker, cell, scattered.get(key), pure=False), cell)

    try:
        for cell in cells:
            submit(cell)
        while running.cells:
            if (finished := running.next()) is None:
                yield None
                continue
            future, cell = finished
            try:
                line = future.result()
            except (CancelledError, KilledWorker) as error:
                retries = kills if isinstance(error, KilledWorker) else cancellations
                retries[cell] += 1
                if retries[cell] > _MOST_RETRIES or client.status != "running":
                    raise
                submit(cell)
            else:
                # A lost table cancels every waiting cell, which is harmless while others finish.
                cancellations.clear()
                yield line
    finally:
        # A notebook keeps an interrupt's traceback, and with it these futures and their tables.
        if client.status == "running":
            for future in (*running.cells, *scattered.values()):
                future.release()


def _scatter(client: Any, values: Array) -> Any:
    """Workers fetch it from each other when they need it."""
    # Scattering to no workers times out, and only a task makes an adaptive cluster start one.
    if not client.nthreads():
        client.submit(int, pure=False).result()
    return client.scatter(values, hash=False)


def _run_on_worker(cell: Cell, values: Array | None) -> bytes:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run_cell(cell, values, lambda: task.state == "cancelled")
