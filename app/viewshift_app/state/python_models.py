"""The session's models that are in Python files, which run only once the user has agreed."""

from collections.abc import Iterator
from contextlib import suppress

from viewshift.errors import UserError
from viewshift.models import spelling
from viewshift.models.external.python_files import CodeName, has_run
from viewshift.models.references import as_reference
from viewshift.progress import Progress
from viewshift.session_file import FROM_SCRIPT
from viewshift.workspaces.view_state import MODEL_ROLES
from viewshift_app.state.model_list import ModelEntry
from viewshift_app.state.session import Session


def waiting_code(session: Session) -> list[CodeName]:
    """List the Python models that the scene or a bookmark uses, and that the user has not agreed to run."""
    states = [session.view_state, *(scene.choices for scene in session.bookmarks)]
    keys = dict.fromkeys(state.model_key(role) for state in states for role in MODEL_ROLES)
    named = (code for key in keys if not key.startswith(FROM_SCRIPT) for code in spelling.code_names(key))
    return [code for code in dict.fromkeys(named) if not has_run(code) and code.path.is_file()]


def run_code(session: Session, code: CodeName, and_show: bool) -> None:
    """Run a model's Python file in a worker. Call it only when the user has just agreed to that."""
    clip = session.clip
    waiting = [key for key, entry in session.model_list.opened.items() if entry.waits]

    def work(_: Progress) -> Iterator[list[ModelEntry]]:
        entries = [ModelEntry.of(as_reference(str(code), clip))]
        for key in waiting:
            with suppress(UserError):  # the panels that use it say why
                entries.append(ModelEntry.of(key))
        yield entries

    def use(entries: list[ModelEntry]) -> None:
        keys = [session.model_list.add(entry) for entry in entries]
        changes: dict[str, str] = {entries[0].role: keys[0]} if and_show else {}
        session.choose(**changes)
        session.scheduler.renew()

    session.jobs.start(code, work, use, session.error.emit)
