"""Times `rotund` against pandas.read_csv on a large table, and takes each one's peak memory.

reading.py PATH_TO_ROTUND [MEGABYTES]
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

COLUMNS = 50
TURNS = 9


def measure(*commands: list[str]) -> list[tuple[float, float]]:
    """Seconds and peak megabytes of each command's quickest run, with the commands taking turns."""
    turns = [[measure_once(command) for command in commands] for _ in range(TURNS)]
    return [min(runs) for runs in zip(*turns, strict=True)]


def measure_once(command: list[str]) -> tuple[float, float]:
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def write_table(path: Path, style: str, megabytes: int) -> int:
    """Returns the number of rows."""
    block = np.random.default_rng(0).normal(size=(10_000, COLUMNS))
    text = "".join(",".join(style % value for value in row) + "\n" for row in block)
    copies = max(1, round(megabytes * 1e6 / len(text)))
    with path.open("w") as file:
        file.write(",".join(f"c{j}" for j in range(COLUMNS)) + "\n")
        for _ in range(copies):
            file.write(text)
    return copies * len(block)


def main(rotund: str, megabytes: str = "1000") -> None:
    print("reading")
    with tempfile.TemporaryDirectory(dir=Path(rotund).parent) as folder:
        path = Path(folder) / "table.csv"
        run = [rotund, "run", "--set", "lp", "--losses", str(path), "--learner", "bmd"]
        pandas = [sys.executable, "-c", "import sys, pandas; [*map(pandas.read_csv, sys.argv[1:])]"]
        [(start_up, _)] = measure(pandas)
        for style in ("%.6g", "%.17g"):
            numbers = 8 * COLUMNS * write_table(path, style, int(megabytes)) / 1e6
            (own, memory), (peer, peer_memory) = measure(
                [*run, "--rounds", "1", "--replicates", "1"], [*pandas, str(path)]
            )
            print(
                f"  {megabytes} MB of {style}: {(peer - start_up) / own:.2f}x as fast as pandas"
                f" ({own:.1f} s against {peer - start_up:.1f}), in {memory / numbers:.2f}x the"
                f" memory of the numbers (pandas: {peer_memory / numbers:.2f}x)"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
