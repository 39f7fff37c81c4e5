"""The errors that are a user's to fix."""

from pathlib import Path


class UserError(Exception):
    """Something about a file, a setting or a request. Its text is one line, fit to show as it is."""


class BadFile(UserError):
    """A file that cannot be used, and why."""

    def __init__(self, path: Path | str, cause: str) -> None:
        super().__init__(path, cause)
        self.path, self.cause = Path(path), cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


class Unfit(UserError):
    """A clip lacks what a model or a panel needs."""
