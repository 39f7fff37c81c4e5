"""The scheduler alone: no thread runs, and no time passes, unless a test says so."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QObject, Signal

from fake_clock import FakeClock
from viewshift.errors import UserError
from viewshift.progress import silent
from viewshift.workspaces.query import LOADING, Query, Request
from viewshift.workspaces.view_state import ViewState
from viewshift_app.background.scheduler import HEAD_START, PATIENCE, Scheduler


class ManualJobs(QObject):
    """Holds each job until `finish` runs it. As with real jobs, a cancelled one is running until then."""

    ended = Signal(object)

    def __init__(self):
        super().__init__()
        self.started = []
        self._queues = {}

    def start(self, queue, work, each, failed, progress):
        self.progress = progress
        self.cancel(queue)
        self.started.append(queue)
        self._queues.setdefault(queue, []).append((work, each, failed))

    def cancel(self, queue):
        if queue in self._queues:
            self._queues[queue] = []

    def running(self, queue):
        return queue in self._queues

    def finish(self, queue):
        for work, each, failed in self._queues.pop(queue):
            try:
                for answer in work(silent):
                    each(answer)
            except UserError as error:
                failed(str(error))
        self.ended.emit(queue)


def echo(name="echo", **options):
    """Answers with the clip and the turn. It fails at a turn of 13."""

    def compute(request, _):
        if request.view_state.turn == 13:
            raise UserError("unlucky")
        if request.wants_preview:
            yield "preview"
        yield f"{request.clip} at {request.view_state.turn}"

    return Query(name, compute, lambda _, message: message, depends=lambda request: request.view_state.turn, **options)


def request(clip="kick", catalogue="demo", **state):
    return Request(catalogue, clip, ViewState().changed(**state))


@pytest.fixture
def jobs(qapp):
    return ManualJobs()


@pytest.fixture
def clock():
    return FakeClock()


@pytest.fixture
def scheduler(jobs, clock):
    return Scheduler(None, jobs, clock, most_heavy=1)


def watch(scheduler):
    answers = []
    scheduler.result_changed.connect(lambda query: answers.append(scheduler[query]))
    return answers


def test_an_empty_panel_gets_a_preview_and_a_filled_one_keeps_its_answer_until_the_next(scheduler, jobs):
    query, shown = echo(), watch(scheduler)
    for turn in (0, 5):
        scheduler.ask(request(turn=turn), [query])
        jobs.finish(query)
    assert shown == [LOADING, "preview", "kick at 0", "kick at 5"]


def test_only_a_change_of_its_inputs_runs_a_query_again(scheduler, jobs):
    query = echo(models=("flow_model",))
    for state, runs in (({}, 1), ({"overlay": False, "view_model": "s-trans"}, 1), ({"flow_model": "mine"}, 2)):
        scheduler.ask(request(**state), [query])
        assert len(jobs.started) == runs
    scheduler.renew()
    assert len(jobs.started) == 3


def test_another_clip_blanks_its_answers_at_once_but_not_those_about_the_catalogue(scheduler, jobs):
    of_clip, of_all = echo(), echo(per_clip=False)
    scheduler.ask(request(), [of_clip, of_all])
    jobs.finish(of_clip)
    jobs.finish(of_all)
    scheduler.ask(request("wave"), [of_clip, of_all])
    assert (scheduler[of_clip], scheduler[of_all]) == (LOADING, "kick at 0")
    scheduler.ask(request("wave", "other data"), [of_clip, of_all])
    assert scheduler[of_all] == LOADING


@pytest.mark.parametrize(("live", "answers"), [(False, ["kick at 3"]), (True, ["kick at 1", "kick at 3"])])
def test_a_drag_drops_work_under_way_unless_the_query_is_live(scheduler, jobs, live, answers):
    query, shown = echo(live=live), watch(scheduler)
    for turn in (1, 2, 3):
        scheduler.ask(request(turn=turn), [query])
    while jobs.running(query):
        jobs.finish(query)
    assert shown == [LOADING, "preview", *answers]


def test_a_live_query_is_dropped_once_it_has_given_part_of_its_answer(scheduler, jobs):
    query = echo(live=True)
    scheduler.ask(request(turn=1), [query])
    scheduler.ask(request(turn=2), [query])
    assert jobs.started == [query]
    ((_, each, _),) = jobs._queues[query]
    each("the first frames")
    assert scheduler[query] == "the first frames" and jobs.started == [query, query]


def test_even_a_live_query_never_answers_about_the_clip_before(scheduler, jobs):
    query, shown = echo(live=True), watch(scheduler)
    scheduler.ask(request(), [query])
    scheduler.ask(request("wave"), [query])
    jobs.finish(query)
    assert shown == [LOADING, LOADING, "preview", "wave at 0"]


def test_a_hidden_answer_is_kept_until_it_is_stale(scheduler, jobs):
    query = echo()
    scheduler.ask(request(), [query])
    jobs.finish(query)
    scheduler.ask(request(), [])
    assert scheduler[query] == "kick at 0"
    scheduler.ask(request(turn=5), [])
    assert scheduler[query] == LOADING and jobs.started == [query]


def test_a_heavy_query_waits_out_the_head_start_of_the_newest_request(scheduler, jobs, clock):
    light, heavy = echo(), echo(heavy=True)
    scheduler.ask(request(), [light, heavy])
    clock.advance(0.9 * HEAD_START)
    scheduler.ask(request("wave"), [light, heavy])
    clock.advance(0.9 * HEAD_START)
    assert heavy not in jobs.started
    clock.advance(0.2 * HEAD_START)
    assert jobs.running(heavy) and jobs.running(light)


def test_heavy_queries_start_when_the_light_ones_are_done_and_then_take_turns(scheduler, jobs):
    light, first, second = echo(), echo(heavy=True), echo(heavy=True)
    scheduler.ask(request(), [light, first, second])
    assert jobs.started == [light]
    jobs.finish(light)
    assert jobs.started == [light, first]
    jobs.finish(first)
    assert jobs.started == [light, first, second]


def test_an_error_takes_the_place_of_the_answer_and_is_not_tried_again(scheduler, jobs):
    query = echo()
    scheduler.ask(request(turn=13), [query])
    jobs.finish(query)
    assert scheduler[query] == scheduler.why_unavailable(query) == "unlucky" and not jobs.running(query)
    scheduler.ask(request(turn=14), [query])
    jobs.finish(query)
    assert (scheduler[query], scheduler.why_unavailable(query)) == ("kick at 14", "")


def test_a_prepared_answer_is_shown_once_and_without_work(scheduler, jobs):
    query, shown = echo(), watch(scheduler)
    scheduler.prepared.add(query, request(), "prepared")
    scheduler.ask(request(), [query])
    scheduler.ask(replace(request(), opened_view_models=(("a", "model"),)), [query])
    assert shown == ["prepared"] and not jobs.started
    scheduler.ask(request(turn=5), [query])
    scheduler.ask(request(), [query])
    jobs.finish(query)
    assert scheduler[query] == "prepared"


def test_only_a_slow_query_tells_its_progress_and_takes_it_back_at_its_end(scheduler, jobs, clock):
    query, told = echo(), []
    scheduler.progressed.connect(told.append)
    scheduler.ask(request(), [query])
    jobs.progress("Placing the cameras", 1, 4)
    clock.advance(PATIENCE)
    jobs.progress("Placing the cameras", 3, 4)
    jobs.finish(query)
    assert told == ["Placing the cameras: 75%", ""]
