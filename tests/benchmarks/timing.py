"""Measuring and printing."""

import statistics
import time


def median_seconds(work, budget=1.5, most=25):
    """Repeats after one warm-up, for about `budget` seconds but at least three times."""
    work()
    times, deadline = [], time.perf_counter() + budget
    while len(times) < 3 or (time.perf_counter() < deadline and len(times) < most):
        times.append(seconds(work))
    return statistics.median(times)


def seconds(work, *arguments):
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def duration(value):
    return f"{value:.2f} s" if value >= 1 else f"{value * 1000:.3g} ms"


def report(work, ours, peer, theirs, faster=None, at_most=None):
    """`faster` is a target speed-up; `at_most` a ceiling on our time over the peer's."""
    if at_most:
        result, target, met = (
            f"{ours / theirs:.2f}× its time",
            f"≤ {at_most}×",
            ours <= at_most * theirs,
        )
    else:
        result, target = f"{theirs / ours:,.1f}× as fast", f"{faster}×" if faster else ""
        met = not faster or theirs >= faster * ours
    line(work, duration(ours), peer, duration(theirs), result, target, met=met)


def line(*cells, met=True):
    print("|", " | ".join(cells) + ("" if met else ", **missed**"), "|", flush=True)
