"""A clock that moves only when a test moves it."""


class FakeClock:
    def __init__(self):
        self.time = 0.0
        self._calls = []

    def now(self):
        return self.time

    def call_after(self, seconds, call):
        self._calls.append((self.time + seconds, call))

    def advance(self, seconds):
        self.time += seconds
        due = [call for when, call in self._calls if when <= self.time]
        self._calls = [(when, call) for when, call in self._calls if when > self.time]
        for call in due:
            call()
