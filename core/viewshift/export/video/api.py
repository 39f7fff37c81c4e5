"""A film in one call. The command is a thin shell round it."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, Unpack

from viewshift.checking import checked
from viewshift.clip import Clip
from viewshift.errors import UserError
from viewshift.export import fonts
from viewshift.export.arguments import (
    DataSource,
    Place,
    clips_meant,
    guard_output,
    listed,
    on_device,
    open_source,
    require_picture,
    warn,
)
from viewshift.export.figure import automatic_selection
from viewshift.export.keywords import FilmKeywords
from viewshift.export.options import (
    CAMERA_PICTURES,
    DRAGGED_CAMERA,
    FLOW,
    FLOW_PICTURES,
    PAGE,
    PICTURES,
    VIEWS_3D,
    no_effect_warnings,
    with_keywords,
)
from viewshift.export.video.encoder import GIF_FPS
from viewshift.export.video.in_memory import INLINE_SIZE, Video, temporary_mp4
from viewshift.export.video.layouts import (
    film_faults,
    film_layouts_named,
    film_models,
    film_sheet,
    model_roles,
    shows_cameras,
)
from viewshift.export.video.settings import FilmSettings, film_suffix
from viewshift.export.video.shots import Filmed, write_film
from viewshift.files import typed_path
from viewshift.panels.packing import sentences
from viewshift.panels.sheets import Sheet
from viewshift.progress import Progress, shown
from viewshift.workspaces.any_camera import ANY_CAMERA
from viewshift.workspaces.cameras import CAMERAS
from viewshift.workspaces.compare import COMPARE
from viewshift.workspaces.workspace import Workspace


@with_keywords(FilmSettings.options())
@checked
def video(
    data: DataSource,
    out: Place | None = None,
    *,
    clip: str | Clip | Sequence[str | Clip] | None = None,
    model: Any = (),
    layout: str | Sequence[str] | None = None,
    device: str = "auto",
    overwrite: bool = False,
    progress: Progress | None = None,
    **settings: Unpack[FilmKeywords],
) -> Video:
    """Make a film, which plays inline in a notebook.

    Args:
        data: A path, several, "demo", a catalogue or a clip.
        out: The file to write, an MP4 or a GIF. Without it the film is an MP4 in memory, of 960x540 by default.
        clip: One for all shots, or one for each. So are `layout` and `captions`.
        model: A view model, a flow model, or a list of one of each. The layout `compare` takes two of a kind.
        layout: A word that `--layout` takes, such as "before-after".
        device: Where the checkpoints run.
        overwrite: Replace a file that is there.
        progress: As for `evaluate`.
    """
    given = {**settings} if out else {"size": INLINE_SIZE, **settings}
    with nullcontext(typed_path(out)) if out is not None else temporary_mp4() as path, shown(progress) as progress:
        filmed, folders = _video(data, path, clips_meant(data, clip), model, layout, device, overwrite, progress, given)
        return Video.of(filmed, path.absolute() if out else path.read_bytes(), folders)


def _video(
    data: DataSource,
    path: Path,
    clip: Sequence[str | Clip],
    model: Any,
    layout: str | Sequence[str] | None,
    device: str,
    overwrite: bool,
    progress: Progress,
    settings: dict[str, Any],
) -> tuple[Filmed, tuple[str, ...]]:
    """Write a film. Also gives the paths of its data."""
    suffix = film_suffix(path)
    chosen = FilmSettings.of(**settings | {"captions": listed(settings.get("captions"))})
    layouts = film_layouts_named(listed(layout), chosen)
    features = _features(layouts, chosen, bool(listed(model)))
    warn(no_effect_warnings(chosen.without_effect(settings, features)))
    if suffix == ".gif" and (chosen.fps or 0) > GIF_FPS:
        warn([f"a GIF plays {GIF_FPS} frames a second at most"])
    shots = _count_shots({"clip": clip, "layout": layouts, "caption": chosen.captions})
    for caption in chosen.captions:  # a letter that no font has is refused now, not when its shot is reached
        fonts.font_for(caption.replace("\n", " "), "sans", 1)
    catalogue, results = open_source(data)
    guard_output(path, catalogue, overwrite)
    clips = [catalogue[one] if isinstance(one, str) else one for one in clip]
    if not clips:
        shows_only_flow = model_roles(layouts) == {"flow_model"}
        clips = [automatic_selection.fitting_clip(catalogue, shows_only_flow)]
    if "picture" in settings and CAMERA_PICTURES in features:
        for one in clips:
            require_picture(one, chosen)
    models = film_models(listed(model), results, layouts, clips[0])
    pairs = [(layouts[index % len(layouts)], clips[index % len(clips)]) for index in range(shots)]

    faults: list[str] = []

    def sheets() -> Iterator[Sheet]:
        for workspace, one in pairs:
            sheet = film_sheet(workspace, catalogue, one, models, chosen, progress)
            faults.extend([*film_faults(workspace, one), *sheet.faults])
            yield sheet

    with on_device(device):
        filmed = write_film(sheets(), path, chosen, progress)
    warn([fault.removesuffix(".") for fault in sentences(faults)])
    return filmed._replace(clips=tuple(dict.fromkeys(one.name for one in clips))), catalogue.paths


def _features(layouts: Sequence[Workspace], settings: FilmSettings, has_models: bool) -> set[str]:
    """Give the features of a film of these layouts, which decide which options apply."""
    has = {
        VIEWS_3D: any(layout.has_3d_views and not (settings.flight and layout is CAMERAS) for layout in layouts),
        **dict.fromkeys(
            (FLOW, FLOW_PICTURES), "flow_model" in model_roles(layouts) or (COMPARE in layouts and has_models)
        ),
        CAMERA_PICTURES: any(map(shows_cameras, layouts)),
        DRAGGED_CAMERA: ANY_CAMERA in layouts,
    }
    return {PAGE, PICTURES, *(feature for feature in has if has[feature])}


def _count_shots(given: dict[str, Sequence[Any]]) -> int:
    """Count the film's shots. Of each thing that is named, there must be one for all shots or one for each."""
    shots = max(map(len, given.values()))
    for name, things in given.items():
        if 1 < len(things) < shots:
            raise UserError(f"{name}: {len(things)} are given for {shots} shots; give one for all, or one for each")
    return shots
