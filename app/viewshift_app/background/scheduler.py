"""Keeps the feeds that are on the screen up to date with the clip and the choices."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from viewshift.models.references import SPARE_THREADS
from viewshift_app.background.jobs import Jobs
from viewshift_app.background.queries import FEEDS, LOADING, Request

Key = tuple[Hashable, ...]
_HEAD_START = 120  # milliseconds that the light feeds have to themselves


class Scheduler(QObject):
    fed = Signal(str)

    def __init__(self, parent: QObject, jobs: Jobs) -> None:
        super().__init__(parent)
        self.panels: dict[str, Any] = {}
        self.ready: dict[tuple[str, Key], Any] = {}  # made beforehand, for a talk
        self._jobs, self._wanted = jobs, list[str]()
        self._request: Request | None = None
        self._asked: dict[str, Key] = {}  # what each feed is being made for, or was
        self._about: dict[str, Hashable] = {}  # the clip or catalogue that its panel is of
        self._filled: set[str] = set()  # feeds that have given something for that
        self._patience = QTimer(self, interval=_HEAD_START, singleShot=True)
        self._patience.timeout.connect(self._start)
        jobs.ended.connect(self._start)

    def ask(self, request: Request, wanted: Sequence[str]) -> None:
        self._request, self._wanted = request, list(wanted)
        changed = []
        for name, feed in FEEDS.items():
            key = feed.key(request)
            if name in wanted and (name, key) in self.ready:
                if self.panels.get(name) is not self.ready[name, key] or self._asked.get(name) != key:
                    self._forget(name)
                    self._asked[name], self._about[name], self.panels[name] = key, key[0], self.ready[name, key]
                    changed.append(name)
            elif self._about.get(name) != key[0] or (name not in wanted and self._asked.get(name, key) != key):
                self._forget(name)
                self._about[name], self.panels[name] = key[0], feed.blank(request.clip, LOADING)
                changed.append(name)
        self._patience.start()
        self._start()
        for name in changed:
            self.fed.emit(name)

    def renew(self, *names: str) -> None:
        """Make these again, or with none every feed: their files may have changed."""
        for name in names or list(self._asked):
            self._asked.pop(name, None)
            self._jobs.cancel(name)
        self._start()

    def _forget(self, name: str) -> None:
        self._jobs.cancel(name)
        self._asked.pop(name, None)
        self._filled.discard(name)

    def _start(self, _lane: str = "") -> None:
        if (request := self._request) is None:
            return
        for name in self._wanted:
            feed = FEEDS[name]
            if self._asked.get(name) == (key := feed.key(request)):
                continue
            if feed.live and name in self._asked and self._jobs.running(name):
                continue
            if name in self._asked:  # what is under way is for other choices
                self._jobs.cancel(name)
                del self._asked[name]
            light = (other for other in self._wanted if not FEEDS[other].heavy)
            if feed.heavy and self._patience.isActive() and any(map(self._jobs.running, light)):
                continue
            earlier = (other for other in self._wanted[: self._wanted.index(name)] if FEEDS[other].heavy)
            if feed.heavy and sum(map(self._jobs.running, earlier)) >= SPARE_THREADS:  # a core is left to the window
                continue
            self._asked[name] = key
            work = partial(feed.make, replace(request, fresh=name not in self._filled))
            self._jobs.start(name, work, partial(self._put, name), partial(self._fail, name, request))

    def _put(self, name: str, panel: Any) -> None:
        self.panels[name] = panel
        self._filled.add(name)
        self.fed.emit(name)

    def _fail(self, name: str, request: Request, message: str) -> None:
        self._put(name, FEEDS[name].blank(request.clip, message))
        self._filled.discard(name)
