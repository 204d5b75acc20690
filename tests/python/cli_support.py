"""What the tests of studies on the command line share."""

import io
import time

import pandas as pd

SET = ("--set", "lp:n=3")
SPACE = """
[parameters.x]
value = 1
radius = 2
[parameters.count]
value = 10
radius = 5
step = 1
"""


def history(cli, study="s.db"):
    return pd.read_csv(io.StringIO(cli("export", study)), float_precision="round_trip")


def wait_until(holds):
    deadline = time.monotonic() + 30
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)
