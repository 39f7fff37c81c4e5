"""The jobs alone, on real threads that the tests hold at gates."""

import threading

import pytest

from fake_clock import FakeClock
from viewshift.errors import UserError
from viewshift_app.background.jobs import PROGRESS_INTERVAL, Jobs


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def jobs(qapp, clock):
    jobs = Jobs(None, clock)
    yield jobs
    jobs.close()


@pytest.fixture
def settle(qtbot, jobs):
    return lambda: qtbot.waitUntil(lambda: not jobs.busy)


def test_work_is_done_in_a_worker_and_delivered_on_the_gui_thread(jobs, settle):
    threads, ended = [], []
    jobs.ended.connect(ended.append)

    def take(worker):
        threads.extend([worker, threading.current_thread()])

    jobs.start("queue", lambda _: [threading.current_thread()], take, pytest.fail)
    assert jobs.running("queue") and not jobs.running("another")
    settle()
    worker, receiver = threads
    assert receiver is threading.main_thread() and not worker.is_alive() and ended == ["queue"]


def test_only_the_newest_job_of_a_queue_counts(jobs, settle):
    entered, gate, ran, answers = threading.Event(), threading.Event(), [], []

    def work(name):
        def run(_):
            ran.append(name)
            entered.set()
            gate.wait(10)
            yield name

        return run

    jobs.start("queue", work("under way"), answers.append, pytest.fail)
    assert entered.wait(10)
    jobs.start("queue", work("waiting"), answers.append, pytest.fail)
    jobs.start("queue", work("newest"), answers.append, pytest.fail)
    jobs.start("another", work("apart"), answers.append, pytest.fail)
    gate.set()
    settle()
    assert sorted(answers) == ["apart", "newest"] and "waiting" not in ran


@pytest.mark.parametrize("stop", [lambda jobs: jobs.cancel("queue"), Jobs.close])
def test_stopped_work_ends_at_its_next_report_and_delivers_nothing(jobs, settle, stop):
    entered, delivered = threading.Event(), []

    def work(progress):
        for step in range(10_000):
            progress("Working", step, 10_000)
            entered.set()
            threading.Event().wait(0.001)
        yield "done"

    jobs.start("queue", work, delivered.append, delivered.append, lambda *report: delivered.append(report))
    assert entered.wait(10)
    stop(jobs)
    settle()
    assert not delivered


def test_progress_is_thinned_by_the_clock(jobs, settle, clock):
    reported = []

    def work(progress):
        for step in range(7):
            progress("Working", step, 7)
            clock.advance(0.4 * PROGRESS_INTERVAL)
        return []

    jobs.start("queue", work, pytest.fail, pytest.fail, lambda what, done, total: reported.append(done))
    settle()
    assert reported == [0, 3, 6]


@pytest.mark.parametrize(
    ("error", "line", "logged"), [(UserError("no clip"), "no clip", 0), (KeyError(3), "Unexpected KeyError: 3", 1)]
)
def test_an_error_is_one_line_and_only_a_bug_is_logged(jobs, settle, caplog, error, line, logged):
    lines = []

    def work(_):
        yield "first"
        raise error

    jobs.start("queue", work, lines.append, lines.append)
    settle()
    assert lines == ["first", line] and len(caplog.records) == logged


def test_closed_jobs_start_nothing(jobs):
    jobs.close()
    jobs.start("queue", pytest.fail, pytest.fail, pytest.fail)
    assert not jobs.busy
