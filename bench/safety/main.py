"""Prints the tables of docs/explanation/safety.md."""

import argparse
import itertools
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import guards
import numpy as np
import tolerance
import verdicts

# Optuna's samplers slow down as trials add up, so each has a largest budget and its own seeds.
PEERS = {"TPESampler": (1000, 10), "GPSampler": (150, 6)}


def row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def header(*cells):
    print()
    row(*cells)
    row("---", *["--:"] * (len(cells) - 1))


def with_error(values):
    return f"{np.mean(values):.2f} ± {np.std(values, ddof=1) / np.sqrt(len(values)):.2f}"


def claims(over):
    header(
        "Noise",
        "Results",
        "False verdicts",
        "False claims of `so_far`",
        "Verdict covers",
        "`so_far` always covers",
    )
    for noise, late in itertools.product(verdicts.NOISES, (False, True)):
        effect = 0.45 if noise == "rare" else 0.3

        def by_drift(function, count, noise=noise, late=late, **more):
            return np.array(
                [
                    over(count, function, drift=drift, noise=noise, late=late, **more).mean()
                    for drift in verdicts.DRIFTS
                ]
            )

        shares = [
            by_drift(verdicts.claims_falsely, 1000).max(),
            1 - by_drift(verdicts.always_covers, 1000, effect=0).min(),
            by_drift(verdicts.verdict_covers, 200, effect=effect).min(),
            by_drift(verdicts.always_covers, 200, effect=effect).min(),
        ]
        row(noise, "late and lost" if late else "prompt", *[f"{share:.1%}" for share in shares])


def power(over):
    header("Drift", "Median results", "Nine in ten by")
    for drift in verdicts.DRIFTS:
        needed = over(1000, verdicts.results_to_confirm, drift=drift)
        row(drift, *[f"{np.quantile(needed, share, method='higher'):,.0f}" for share in (0.5, 0.9)])


def few(over):
    limits = (14, 20, 40, 100)
    header("Gain in deviations", *[f"{limit} results" for limit in limits])
    for effect in (1, 2, 4, 8):
        runs = [over(1000, verdicts.confirms_within, effect=effect, limit=n) for n in limits]
        row(str(effect), *[f"{confirmed.mean():.0%}" for confirmed in runs])


def near(over):
    limits = (20, 100, 1000)
    header("The guard's true mean", *[f"{limit:,} results" for limit in limits])
    for room in (-1, -0.5, -0.2, 0.2, 0.5, 1):
        runs = [over(1000, verdicts.passes_a_guard, room=room, limit=n) for n in limits]
        place = f"{abs(room)} {'inside' if room > 0 else 'outside'}"
        row(place, *[f"{confirmed.mean():.0%}" for confirmed in runs])


def harm(over):
    header("System", "Runs within it", "Median worst cost", "With no tolerance", "Gain kept")
    for name, system in tolerance.SYSTEMS.items():
        spent = over(100, tolerance.worst_share_spent, system=system)
        free = over(20, tolerance.worst_share_spent, system=system, limited=False)
        kept, full = over(20, tolerance.gains, system=system).T
        row(
            name,
            f"{np.mean(spent <= 1):.0%}",
            f"{np.median(spent):.2f}",
            f"{np.median(free):.1f}",
            with_error(kept / full.mean()),
        )


def judged(runs):
    return f"{runs[:, 0].mean():.0%}, {with_error(runs[:, 1])}"


def limits(over):
    header("Problem", "Budget", "`final`", "`live`")
    for name, problem in guards.PROBLEMS.items():
        cells = [
            judged(over(50, guards.judge_rotund, name=name, aim=aim)) for aim in ("final", "live")
        ]
        row(name, f"{problem.budget:,}", *cells)


def peers(over):
    header("Problem", *PEERS)
    for name, problem in guards.PROBLEMS.items():
        cells = [
            judged(over(seeds, guards.judge_optuna, name=name, sampler=sampler))
            if problem.budget <= most
            else ""
            for sampler, (most, seeds) in PEERS.items()
        ]
        row(name, *cells)


def main():
    tables = {table.__name__: table for table in (claims, power, few, near, harm, limits, peers)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", help=f"among {', '.join(tables)} (default: all)")
    parser.add_argument("--seed", type=int, default=100_000, help="the first")
    parser.add_argument("--share", type=float, default=1, help="of the usual number of seeds")
    options = parser.parse_args()
    with ProcessPoolExecutor() as pool:

        def over(count, function, **arguments):
            seeds = range(options.seed, options.seed + max(2, round(count * options.share)))
            runs = pool.map(partial(function, **arguments), seeds, chunksize=1 + count // 50)
            return np.array(list(runs), dtype=float)

        for name in options.tables or tables:
            tables[name](over)


if __name__ == "__main__":
    main()
