"""Starts the service, and has three workers measure it with the settings that a study asks for.

    drive.py STUDY ASKS

It stops early if a confirmation that was running ends.
"""

import json
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlencode

import service

# Each worker is so many seconds away from the service.
WORKERS = {"near": 0.0, "mid": 0.002, "far": 0.004}
REQUESTS = 8


def measure(client: HTTPConnection, settings: dict[str, Any], away: float) -> tuple[float, float]:
    """The mean latency of a few requests in milliseconds, and their share of errors."""
    start, errors = time.perf_counter(), 0
    for _ in range(REQUESTS):
        time.sleep(away)
        client.request("GET", "/?" + urlencode(settings))
        with client.getresponse() as response:
            response.read()
            errors += response.status != 200
    return 1000 * (time.perf_counter() - start) / REQUESTS, errors / REQUESTS


def work(study: str, worker: str, port: int, asks: int) -> None:
    command, pipe = ["rotund", "serve", "--study", study], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as rotund:

        def call(**request: object) -> Any:
            print(json.dumps(request), file=rotund.stdin, flush=True)
            reply = json.loads(rotund.stdout.readline())
            if "error" in reply:
                raise RuntimeError(reply["error"])
            return reply

        def confirming() -> bool:
            return call(op="status")["verdict"]["state"] == "running"

        client, awaits_verdict = HTTPConnection("127.0.0.1", port), confirming()
        for _ in range(asks):
            ask = call(op="ask", worker=worker)
            latency, errors = measure(client, ask["parameters"], WORKERS[worker])
            call(op="tell", id=ask["id"], loss=latency, guards={"errors": errors})
            if awaits_verdict and not confirming():
                break
        client.close()


def main(study: str, asks: str) -> None:
    server = service.on_loopback()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    each = int(asks) // len(WORKERS)
    with ThreadPoolExecutor(len(WORKERS)) as pool:
        list(pool.map(lambda worker: work(study, worker, server.server_port, each), WORKERS))


if __name__ == "__main__":
    main(*sys.argv[1:])
