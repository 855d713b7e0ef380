"""Clocks and the report's lines."""

import os
import statistics
import subprocess
import sys
import time
from contextlib import suppress

import psutil

CNVIZ = sys.executable, "-m", "cnviz"


def report(work, figure):
    print(f"  {work:<72} {figure}", flush=True)


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def timed(work_name, work):
    """Reports the CPU time of some work, and returns its result."""
    began, result = time.process_time(), work()
    report(f"{work_name}, CPU time", f"{time.process_time() - began:.2f} s")
    return result


def medians(works, rounds=5):
    """The rounds are interleaved, so that a busy moment falls on every rival."""
    times = [[seconds(work) for work in works.values()] for _ in range(rounds)]
    return dict(zip(works, map(statistics.median, zip(*times, strict=True)), strict=True))


def process(*command, copies=1, one_core=False):
    """Work that runs a whole process, or several at once."""

    def pin():
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    def work():
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "preexec_fn": pin if one_core else None}
        for running in [subprocess.Popen(list(map(str, command)), **quiet) for _ in range(copies)]:
            if running.wait():
                raise RuntimeError(f"{command} failed")

    return work


def megabytes(pid):
    """Resident memory of a process and its children. Pages that they share count for each."""
    total, parent = 0, psutil.Process(pid)
    for one in parent, *parent.children(recursive=True):
        with suppress(psutil.Error):
            total += one.memory_info().rss
    return total / 1e6


def time_and_memory(*command):
    began, peak = time.perf_counter(), 0
    running = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
    while running.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, megabytes(running.pid))
        time.sleep(0.2)
    if running.returncode:
        raise RuntimeError(f"{command} failed")
    return time.perf_counter() - began, peak
