"""Tune three settings of a noisy system, whose measurements come late and sometimes never."""

import math
from collections import deque

import numpy as np

import rotund

rng = np.random.default_rng(0)


def latency(cache_mb: float, workers: float, timeout_ms: float) -> float | None:
    """Stands for a live system, which is quickest at 48 MB, 12 workers and 180 ms."""
    if rng.random() < 0.02:
        return None
    misfit = 4 * math.log2(cache_mb / 48) ** 2 + (workers / 2 - 6) ** 2 + (timeout_ms / 20 - 9) ** 2
    return 20 + misfit + rng.normal(scale=0.5)


# With path="latency.db", the study would outlive this process, and `rotund status` could show it.
study = rotund.Study(
    parameters={
        "cache_mb": rotund.Parameter(32, radius=4, log=True),
        "workers": rotund.Parameter(8, radius=8, min=1, step=1),
        "timeout_ms": rotund.Parameter(200, radius=80),
    },
    control=0.1,
)

measuring = deque(study.ask_many(5))
for _ in range(3000):
    measuring.append(study.ask())
    ask = measuring.popleft()
    measured = latency(**ask.parameters)
    if measured is None:
        study.abandon(ask.id)
    else:
        study.tell(ask.id, measured)

print(study.status())
