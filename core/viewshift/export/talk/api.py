"""A saved talk as a file, in one call. The command is a thin shell round it."""

from collections.abc import Sequence
from functools import partial
from typing import Unpack

from viewshift.checking import checked
from viewshift.data.catalogue import Catalogue
from viewshift.errors import BadFile, UserError
from viewshift.export.arguments import Place, guard_output, listed, on_device, open_source, warn
from viewshift.export.keywords import TalkKeywords
from viewshift.export.options import with_keywords
from viewshift.export.talk.slides import Slide, checked_slide, naming_bookmark, opened_view_models
from viewshift.export.talk.writing import talk_suffix, write_talk
from viewshift.export.video.settings import FilmSettings, talk_options
from viewshift.files import typed_path
from viewshift.models import spelling
from viewshift.models.bundled import retrained_note
from viewshift.models.external.python_files import CodeName
from viewshift.models.references import as_reference
from viewshift.progress import Progress, shown
from viewshift.session_file import SavedScene, read_saved
from viewshift.workspaces.query import Request


@with_keywords(talk_options())
@checked
def talk(
    session: Place,
    out: Place,
    *,
    model: str | Sequence[str] | None = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[TalkKeywords],
) -> int:
    """Write the bookmarks of a `.viewshift` file to `out`, a PowerPoint file, a PDF or an MP4. Counts the slides.

    `model` names each FILE.py:NAME of the bookmarks that may be run. No other is.
    `device` is where the checkpoints run.
    """
    path = typed_path(str(out))
    talk_suffix(path)
    file = typed_path(str(session))
    saved = read_saved(file)
    for name in settings.keys() - talk_options().keys():
        raise UserError(f"{name}: a talk has no such setting; it has {', '.join(talk_options())}")
    chosen = FilmSettings.of(**{**settings, "theme": settings.get("theme") or saved.theme})
    if not saved.bookmarks:
        raise BadFile(file, "has no bookmarks; make some in the window's Talk tab, and save the session again")
    to_run = _named_code(listed(model), saved.bookmarks)

    make_request = partial(Request, opened_view_models=opened_view_models(saved.opened))
    catalogues: dict[tuple[str, ...], Catalogue] = {}
    slides: list[Slide] = []
    for number, scene in enumerate(saved.bookmarks, 1):
        with naming_bookmark(number):
            if scene.paths not in catalogues:
                catalogues[scene.paths] = open_source(scene.paths)[0]
            catalogue = catalogues[scene.paths]
            for code in _code_of(scene) & to_run:
                as_reference(str(code), scene.clip_in(catalogue))
                to_run.remove(code)
            slides.append(checked_slide(number, scene, catalogue, make_request))
    for catalogue in catalogues.values():
        guard_output(path, catalogue, overwrite)
    if retrained := saved.retrained():
        warn([f"{file}: {retrained_note(retrained, 'session')}"])
    with on_device(device), shown(progress) as progress:
        warn(write_talk(slides, path, chosen, progress))
    return len(slides)


def _named_code(names: Sequence[str], bookmarks: Sequence[SavedScene]) -> set[CodeName]:
    """Read the models in Python files that the user has named. One that no bookmark uses is refused."""
    used = {code for scene in bookmarks for code in _code_of(scene)}
    allowed: set[CodeName] = set()
    for name in map(str, names):
        named = {code.resolved() for code in spelling.code_names(name)}
        if not named or not named <= used:
            raise UserError(f"model: {name} is no FILE.py:NAME of this talk; each bookmark keeps its own models")
        allowed |= named
    return allowed


def _code_of(scene: SavedScene) -> set[CodeName]:
    return {code.resolved() for key in scene.models for code in spelling.code_names(key)}
