"""A small HTTP service in front of a backend that sometimes stalls.

A short time-out gives up on a stall and tries again. Too short a one gives up on healthy calls too,
and a request that runs out of attempts is an error. The buffer's size makes no difference.
"""

import math
import random
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def backend_seconds() -> float:
    busy = 1 + 0.25 * math.sin(time.monotonic() / 2)  # the load drifts
    return 0.1 if random.random() < 0.2 else 0.002 * busy * random.lognormvariate(0, 0.3)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self) -> None:
        settings = dict(parse_qsl(urlsplit(self.path).query))
        timeout, status = float(settings["timeout_ms"]) / 1000, 504
        for _ in range(int(settings["attempts"])):
            needed = backend_seconds()
            time.sleep(min(needed, timeout))
            if needed <= timeout:
                status = 200
                break
        self.send_response_only(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


def on_loopback() -> ThreadingHTTPServer:
    return ThreadingHTTPServer(("127.0.0.1", 0), Handler)
