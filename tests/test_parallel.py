import contextvars
import itertools
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

import cnviz
from cnviz import parallel, waiting
from cnviz.corpus.files import list_utterances, open_corpus
from cnviz.corpus.run import plan_for
from cnviz.corpus.summarising import make_records
from cnviz.errors import CnvizError
from cnviz.pipeline import Analyses
from cnviz.readers.batch import each_batch
from cnviz.readers.sources import find
from cnviz.workspace.jobs import Job
from tests.helpers import SAMPLE


def slow_square(number):
    time.sleep(0.005)
    return number * number


@pytest.mark.parametrize("jobs", [1, 3])
def test_results_come_in_order_and_inputs_are_taken_only_as_needed(jobs):
    inputs = itertools.count()
    results = parallel.stream(slow_square, inputs, jobs)
    assert list(itertools.islice(results, 40)) == [number * number for number in range(40)]
    results.close()
    assert next(inputs) <= 40 + 4 * jobs


@pytest.mark.parametrize("threads", [1, 2])
def test_work_under_way_stops_once_nobody_waits_for_it(tmp_path, threads):
    script = f"""
import pathlib, threading, time
from cnviz import parallel, waiting
threading.active_count = lambda: {threads}
parallel._ALONE = 0
begun = pathlib.Path("begun")

def job(is_endless):
    while is_endless:
        begun.touch()
        waiting.check()

results = parallel.stream(job, [False, False, *[True] * 20], jobs=2)
next(results), next(results)
while not begun.exists():
    time.sleep(0.01)
results.close()
"""
    root = str(Path(cnviz.__file__).parents[1])
    subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, env=os.environ | {"PYTHONPATH": root}, check=True, timeout=60
    )


@pytest.mark.parametrize("method", ["multilevel", "clustering"])
def test_work_on_a_batch_asks_for_each_lattice_whether_it_is_wanted(method):
    path, asked = SAMPLE / "lattices", []

    def job(utterances, lattices):
        asked.clear()
        analyses = Analyses(lattices, settings=cnviz.Settings(method))
        if method == "multilevel":
            list(analyses.each([""] * len(lattices)))
        return [len(asked) >= len(lattices)] * len(lattices)

    context = contextvars.copy_context()
    context.run(waiting.watcher.set, lambda: asked.append(1))
    assert context.run(list, each_batch(job, find([path])[:5], cnviz.ReadOptions(), jobs=1)) == [True] * 5


def test_where_it_cannot_fork_slow_portable_work_goes_to_new_processes_too(monkeypatch):
    monkeypatch.setattr(parallel, "_SLOW", 0)
    monkeypatch.setattr(threading, "active_count", lambda: 2)
    corpus = open_corpus([SAMPLE])
    plan, options = plan_for(corpus, corpus.rules(), ["multilevel"]), cnviz.ReadOptions()
    group = list(list_utterances(corpus, options).values())[:3]

    def job(number):
        time.sleep(0.05)
        return (
            number,
            os.getpid(),
            [one.network("multilevel").classes() for one in make_records(plan, {}, group, options)],
        )

    expected = [cnviz.analyse(one.load(options), plan.rules).network.consensus for one in group]
    with closing(parallel.stream(job, range(2000), jobs=2, portable=True)) as results:
        for place, (number, process, networks) in enumerate(results):
            assert number == place
            assert [
                [one.words[0] for one in classes if one.words[0].posterior >= one.epsilon] for classes in networks
            ] == expected
            if process != os.getpid():
                return
    pytest.fail("no work went to another process")


@pytest.mark.parametrize("cancelled", [True, False])
def test_a_job_that_is_cancelled_or_let_go_closes_its_work(cancelled):
    closed = threading.Event()

    def work():
        try:
            yield from map(slow_square, itertools.count())
        finally:
            closed.set()

    job = Job(work(), len)
    future = job.future
    if cancelled:
        job.cancel()
    else:
        del job
    assert closed.wait(30)
    assert future.cancelled()


@pytest.fixture
def scheduler(tmp_path):
    """A process of its own, with no worker, and its address."""
    pytest.importorskip("distributed", reason="the dask extra is not installed")
    file = tmp_path / "scheduler.json"
    local = ["--host=127.0.0.1", "--port=0", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", *local, f"--scheduler-file={file}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.1)
        yield process, json.loads(file.read_text())["address"]
        process.kill()


def test_a_cluster_with_no_worker_is_named(scheduler, monkeypatch):
    monkeypatch.setattr(parallel, "_PATIENCE", 1)
    with pytest.raises(CnvizError, match="no worker"):
        list(parallel.stream(abs, [1], scheduler=scheduler[1]))


@pytest.mark.parametrize(("dying", "message"), [("scheduler", "lost the Dask scheduler"), ("worker", "no worker")])
def test_a_cluster_that_dies_is_named(scheduler, monkeypatch, dying, message):
    process, address = scheduler
    local = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0", "--no-nanny", "--nthreads=1"]
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address, *local]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as worker:
        try:
            results = parallel.stream(time.sleep, itertools.repeat(0.2, 100), scheduler=address)
            next(results)
            monkeypatch.setattr(parallel, "_PATIENCE", 1)
            (process if dying == "scheduler" else worker).kill()
            with pytest.raises(CnvizError, match=message):
                list(results)
        finally:
            worker.kill()
