"""A job that several tabs wait for."""

import threading

import pytest

from cnviz.workspace.jobs import Job, Wait


class Shared:
    """Hands out one job until that is cancelled, as a server's runs do."""

    def __init__(self):
        self.jobs, self.gate = [], threading.Event()

    def items(self):
        self.gate.wait(30)
        yield from "abc"

    def start(self):
        if not self.jobs or self.jobs[-1].future.cancelled():
            self.jobs.append(Job(self.items(), "".join))
        return self.jobs[-1]


@pytest.fixture
def shared():
    yield (shared := Shared())
    shared.gate.set()


def test_one_tab_s_cancel_is_its_own(shared):
    mine, theirs = Wait(shared.start), Wait(shared.start)
    mine.cancel()
    mine.cancel()
    shared.gate.set()
    assert (theirs.job.future.result(30), theirs.cancelled_after, mine.cancelled_after) == ("abc", None, 0)
    mine.resume()
    assert (mine.job.future.result(0), mine.cancelled_after, len(shared.jobs)) == ("abc", None, 1)


def test_it_stops_when_the_last_tab_cancels_or_closes(shared):
    mine, theirs = Wait(shared.start), Wait(shared.start)
    mine.cancel()
    assert not shared.jobs[0].future.cancelled()
    del theirs
    assert shared.jobs[0].future.cancelled()
    mine.resume()
    shared.gate.set()
    assert mine.job.future.result(30) == "abc"


def test_a_tab_that_arrives_as_the_last_leaves_gets_a_job_of_its_own(shared):
    theirs = Wait(shared.start)

    def start():
        job = shared.start()
        theirs.cancel()
        return job

    mine = Wait(start)
    shared.gate.set()
    assert mine.job.future.result(30) == "abc"
