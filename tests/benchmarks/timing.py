"""Timing ourselves and the peers in one run, and printing the ratios."""

import time


def best_time(work, budget=1.5):
    """The quickest of as many runs as fit the budget in seconds."""
    times = []
    while sum(times) < budget and len(times) < 2000:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def duration(seconds):
    return (
        f"{seconds * 1e6:.0f} µs"
        if seconds < 1e-3
        else f"{seconds * 1e3:.1f} ms"
        if seconds < 1
        else f"{seconds:.2f} s"
    )


def compare(name, ours, peers, budget=1.0):
    """Print a table row. Ours runs once beforehand, to load its kernels. A peer is work, or the time that it took."""
    ours()
    own = best_time(ours, budget)
    times = {peer: (best_time(work, budget) if callable(work) else work) / own for peer, work in peers.items()}
    ratios = ", ".join(f"{ratio:.{1 if ratio >= 1.5 else 2}f}x {peer}" for peer, ratio in times.items())
    print(f"| {name} | {duration(own)} | {ratios} |", flush=True)


def heading(title):
    print(f"\n| {title} | Hedgerow | speed as a multiple of the peer's |\n| --- | --- | --- |", flush=True)
