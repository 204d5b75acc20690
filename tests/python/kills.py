"""Kills `rotund serve` in mid-request many times, and checks that nothing acknowledged is lost.

kills.py PATH_TO_ROTUND [KILLS]
"""

import contextlib
import csv
import io
import json
import random
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path


def play_until_killed(server, delay, warm, asked, told):
    def call(op, **fields):
        server.stdin.write(json.dumps({"op": op, **fields}).encode() + b"\n")
        reply = json.loads(server.stdout.readline())
        assert "error" not in reply, reply
        return reply

    if warm:
        call("status")
    killer = threading.Timer(delay, server.kill)
    killer.start()
    with contextlib.suppress(BrokenPipeError, json.JSONDecodeError):
        while True:
            for ask in call("ask", count=2)["asks"]:
                assert ask["id"] not in asked
                asked[ask["id"]] = ask["action"][0]
                call("tell", id=ask["id"], loss=ask["action"][1])
                told[ask["id"]] = ask["action"][1]
    killer.join()
    assert server.wait() == -signal.SIGKILL


def survive(program, folder, kills):
    """Returns the acknowledged tells, and the kills that came in the middle of a commit."""
    study, moments = Path(folder, "s.db"), random.Random(0)
    command = [program, "serve", "--set", "lp:n=3", "--study", study]
    asked, told, torn = {}, {}, 0
    for life in range(kills):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
        with subprocess.Popen(command, **pipes) as server:
            # Some are killed while they create the file, or mend what the last kill left.
            warm = life > 5 and life % 10 != 0
            play_until_killed(
                server, moments.uniform(0, 0.03 if warm else 0.008), warm, asked, told
            )
        torn += Path(folder, "s.db-journal").exists()
    export = subprocess.check_output([program, "export", study], text=True)
    kept = list(csv.DictReader(io.StringIO(export)))
    assert {id: float(kept[id]["x0"]) for id in asked} == asked
    assert {id: float(kept[id]["loss"]) for id in told} == told
    status = json.loads(subprocess.check_output([program, "status", study, "--json"]))
    assert status["told"] == sum(row["state"] == "told" for row in kept)
    return len(told), torn


if __name__ == "__main__":
    count = int(sys.argv[2]) if sys.argv[2:] else 2000
    # Not the temporary folder, which may be in memory.
    with tempfile.TemporaryDirectory(dir=Path(sys.argv[1]).parent) as scratch:
        tells, commits = survive(sys.argv[1], scratch, count)
    print(f"{count:,} kills, {commits:,} of them in mid-commit, lost none of {tells:,} tells.")
