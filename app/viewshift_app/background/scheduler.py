"""Keeps the results that are on the screen up to date with the clip and the view state."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from viewshift.models.references import SPARE_THREADS
from viewshift.workspaces.query import LOADING, AnyQuery, Query, Request
from viewshift_app.background.clock import Clock
from viewshift_app.background.jobs import Jobs

T = TypeVar("T")
HEAD_START = 0.12  # seconds that the light queries have to themselves
PATIENCE = 1.5  # seconds after which a query's progress is told
# Two at least, so that the flows do not wait for the pictures. Else one core is left to the window.
MOST_HEAVY = max(2, SPARE_THREADS)


@dataclass
class QueryState(Generic[T]):
    """Where one query stands."""

    subject: Hashable  # the clip or catalogue that `result` is about
    result: T  # the newest, or a blank
    key: Hashable | None = None  # of the request that is being computed, or was; None if it is yet to start
    is_blank: bool = True
    error: str = ""  # why its last computation failed
    has_answered: bool = False  # the computation for `key` has given a result, if only a partial one


class PreparedResults:
    """Results that were computed beforehand, as those of a talk are."""

    def __init__(self) -> None:
        self._states: dict[tuple[AnyQuery, Hashable], QueryState[Any]] = {}

    def add(self, query: Query[T], request: Request, result: T, error: str = "") -> None:
        """Keep a result, or the blank that shows an error."""
        key = query.key(request)
        self._states[query, key] = QueryState(query.subject(request), result, key, bool(error), error)

    def find(self, query: Query[T], request: Request) -> QueryState[T] | None:
        """Give the finished state of that query, if it was prepared for such a request."""
        return self._states.get((query, query.key(request)))


class Scheduler(QObject):
    """Runs each wanted query in a queue of its own, and holds the newest results. `scheduler[query]` gives one.

    When the clip changes, its results turn blank at once. When only a setting does, they stay until the next arrive.
    """

    result_changed = Signal(object)  # the query whose result has changed
    progressed = Signal(str)  # what a slow query about the clip is doing; "" once it has ended

    def __init__(self, parent: QObject | None, jobs: Jobs, clock: Clock, most_heavy: int = MOST_HEAVY) -> None:
        """`most_heavy` is the number of heavy queries that may run at once."""
        super().__init__(parent)
        self.prepared = PreparedResults()
        self._jobs = jobs
        self._clock = clock
        self._most_heavy = most_heavy
        self._request: Request | None = None
        self._wanted: list[AnyQuery] = []
        self._states: dict[AnyQuery, QueryState[Any]] = {}
        self._head_starts = 0  # that have begun and not yet ended
        self._slow: AnyQuery | None = None  # whose progress was told last
        jobs.ended.connect(self._start_what_is_due)
        jobs.ended.connect(self._end_progress)

    @property
    def request(self) -> Request:
        """The newest request. There is none before the first `ask`."""
        assert self._request is not None
        return self._request

    def __getitem__(self, query: Query[T]) -> T:
        return self._state(query).result

    def why_unavailable(self, query: AnyQuery) -> str:
        """Say why the query failed, or give "" if it did not."""
        return self._state(query).error

    def ask(self, request: Request, wanted: Sequence[AnyQuery]) -> None:
        """Bring these queries up to date with the request, the earlier ones first. Stale work is cancelled."""
        self._request = request
        self._wanted = list(wanted)
        changed = []
        for query in dict.fromkeys([*self._states, *wanted]):
            state = self._replacement(query)
            if state is not None:
                self._jobs.cancel(query)
                self._states[query] = state
                changed.append(query)
        self._head_starts += 1
        self._clock.call_after(HEAD_START, self._end_head_start)
        self._start_what_is_due()
        for query in changed:
            self.result_changed.emit(query)

    def renew(self, *queries: AnyQuery) -> None:
        """Compute these again, or with none every query: their files may have changed."""
        for query in queries or list(self._states):
            self._state(query).key = None
            self._jobs.cancel(query)
        self._start_what_is_due()

    def _state(self, query: Query[T]) -> QueryState[T]:
        if query not in self._states:
            self._states[query] = self._loading(query)
        return self._states[query]

    def _loading(self, query: Query[T]) -> QueryState[T]:
        return QueryState(query.subject(self.request), query.blank(self.request.clip, LOADING))

    def _replacement(self, query: Query[T]) -> QueryState[T] | None:
        """Give the state that the query must take at once for the newest request, or None if its own will do."""
        state = self._states.get(query)
        is_wanted = query in self._wanted
        prepared = self.prepared.find(query, self.request) if is_wanted else None
        if prepared is not None:
            is_shown = state is not None and state.result is prepared.result and state.key == prepared.key
            return None if is_shown else replace(prepared)
        if state is None or state.subject != query.subject(self.request):
            return self._loading(query)
        if not is_wanted and state.key not in (None, query.key(self.request)):
            return self._loading(query)
        return None

    def _end_head_start(self) -> None:
        self._head_starts -= 1
        self._start_what_is_due()

    def _start_what_is_due(self) -> None:
        for query in self._wanted:
            state = self._states[query]
            key = query.key(self.request)
            if state.key == key:
                continue
            if state.key is not None:  # what is under way is for another view state
                if query.live and self._jobs.running(query) and not state.has_answered:
                    continue
                self._jobs.cancel(query)
                state.key = None
            if query.heavy and self._must_wait(query):
                continue
            state.key = key
            state.has_answered = False
            work = partial(query.compute, replace(self.request, wants_preview=state.is_blank))
            progress = partial(self._tell_progress, query, self._clock.now()) if query.per_clip else None
            self._jobs.start(query, work, partial(self._take_result, query), partial(self._take_error, query), progress)

    def _tell_progress(self, query: AnyQuery, began: float, what: str, done: int, total: int) -> None:
        if self._clock.now() - began >= PATIENCE and query in self._wanted:
            self._slow = query
            self.progressed.emit(f"{what}: {done / total:.0%}" if total > 1 else f"{what}…")

    def _end_progress(self, queue: Hashable) -> None:
        if queue is self._slow:
            self._slow = None
            self.progressed.emit("")

    def _must_wait(self, heavy: AnyQuery) -> bool:
        """Tell whether a heavy query would take a core from a light one, or be one heavy query too many."""
        running = [query for query in self._wanted if self._jobs.running(query)]
        if self._head_starts and any(not query.heavy for query in running):
            return True
        earlier = self._wanted[: self._wanted.index(heavy)]
        return sum(query.heavy and query in earlier for query in running) >= self._most_heavy

    def _take_result(self, query: Query[T], result: T) -> None:
        self._states[query] = replace(self._states[query], result=result, is_blank=False, error="", has_answered=True)
        self.result_changed.emit(query)
        if query.live:
            self._start_what_is_due()

    def _take_error(self, query: AnyQuery, message: str) -> None:
        blank = query.blank(self.request.clip, message)
        self._states[query] = replace(self._states[query], result=blank, is_blank=True, error=message)
        self.result_changed.emit(query)
