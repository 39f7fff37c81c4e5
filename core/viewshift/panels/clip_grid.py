"""Any number of clips as a grid of tiles. A tile is made only when it is to be shown."""

from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

import numpy as np

from viewshift.clip import Clip, Skeleton
from viewshift.drawing.charts.chart import Drawing
from viewshift.drawing.display_list import Mark
from viewshift.drawing.style import Style
from viewshift.drawing.tiles import Tile, TileAnswer, TileFigure, TileLayout
from viewshift.errors import Unfit, UserError
from viewshift.geometry.cameras import Box
from viewshift.models.model_input import ModelInput
from viewshift.models.protocols import Model, can_adapt, can_classify
from viewshift.models.references import ModelReference, view_model
from viewshift.panels.builders import input_views
from viewshift.panels.views import as_recorded
from viewshift.progress import Progress, tracked

_ON_PAGE = 0.85  # of the size of a page's type
LOOP = 300  # frames after which all the tiles start again together. NTU's longest clip has so many


@dataclass(frozen=True)
class TileMaker:
    """Makes clips' tiles with some models."""

    models: tuple[ModelReference, ...]
    figures: int = 1  # that a tile has room for
    lines: int = 0  # of answers, likewise
    names: tuple[str, ...] = ()  # of the models
    about: tuple[str, ...] = ()  # each one's letter, name and training

    @staticmethod
    def of(models: Sequence[ModelReference], clips: Sequence[Clip], progress: Progress) -> "TileMaker":
        """Load the models, and learn what they have to show from the first of the clips that has a body."""
        maker = TileMaker(tuple(models))
        for clip in tracked(clips, "", progress):
            try:
                given = ModelInput(clip, clip.bodies())
            except UserError:
                continue
            loaded = [view_model(model, clip, given.skeleton()) for model in models]
            answering = sum(can_classify(model) and model.stored for model in loaded)  # they may lack this clip
            lines = max(len(maker.tile(clip).answers), answering)
            about = [
                f"{letter}, " * bool(letter) + _about(one, given)
                for letter, one in zip(maker.letters, loaded, strict=True)
            ]
            names = tuple(model.name for model in loaded)
            return TileMaker(maker.models, 1 + sum(map(can_adapt, loaded)), lines, names, tuple(about))
        raise Unfit("No clip of this data has a skeleton.")

    @property
    def letters(self) -> list[str]:
        """What a tile calls each model. One model needs no name."""
        return [""] if len(self.models) == 1 else list(ascii_uppercase[: len(self.models)])

    def tile(self, clip: Clip) -> Tile:
        """Read a clip and run the models on it. A fault of either leaves the tile with less to show."""
        try:
            skeleton = clip.bodies()
        except UserError as error:
            return Tile(clip.action, clip.name, flag="no skeleton", fault=str(error))
        before = as_recorded(clip, [skeleton]).plain().bodies
        assert before
        figures = [TileFigure.of("", before)]
        answers = []
        fault = ""
        is_seen = False
        given = ModelInput(clip, skeleton)
        for letter, reference in zip(self.letters, self.models, strict=True):
            try:
                model = view_model(reference, clip, skeleton)
                views = input_views(model, given)
            except UserError as error:
                fault = str(error)
                continue
            if views.after.bodies:
                figures.append(TileFigure.of(letter, views.after.bodies))
            for name, score in views.scores.top[:1]:
                answers.append(
                    TileAnswer(letter, name, score, name == views.scores.truth if views.scores.truth else None)
                )
                is_seen |= views.scores.seen
        flag = "no result" if fault else "trained on" * is_seen
        return Tile(clip.action, clip.name, figures, answers, flag, _telling_frame(skeleton), fault)

    def readout(self, tile: Tile) -> list[str]:
        """Write out what a tile may have to shorten."""
        names = dict(zip(self.letters, self.names, strict=True))
        answers = [f"{names[answer.model]}: {answer.top_class} {answer.score:.0%}" for answer in tile.answers]
        return [f"{tile.name}, {tile.action}", *answers]


def _about(model: Model, given: ModelInput) -> str:
    try:
        return model.about(given)
    except UserError:  # stored results may be of other clips
        return model.name


def _telling_frame(skeleton: Skeleton) -> int:
    """Find a frame in which the main actor's pose is far from the first. The very farthest is often a glitch."""
    frames = np.flatnonzero(skeleton.present[:, 0])
    poses = skeleton.joints[frames, 0] - skeleton.joints[frames, 0].mean(1, keepdims=True)
    order = np.linalg.norm(poses - poses[0], axis=-1).mean(1).argsort()
    return int(frames[order[int(0.8 * len(order))]])


@dataclass(frozen=True, eq=False)
class ClipGrid:
    """A panel of tiles. The window scrolls through all of them, and a file shows those that fit."""

    clips: Sequence[Clip]
    maker: TileMaker
    stills: Sequence[Tile] = ()  # all its tiles, for a page. Each stays at its most telling frame

    def __len__(self) -> int:
        return LOOP

    def layout(self, box: Box, style: Style) -> TileLayout:
        return TileLayout.of(box, style, self.maker.figures, self.maker.lines)

    def height(self, width: float, style: Style) -> float:
        """Measure the height that all its tiles need on a page."""
        return self.layout(Box(0, 0, width, 0), style.scaled(_ON_PAGE)).whole_height(len(self.clips))

    def draw(self, box: Box, style: Style) -> Drawing:
        """Make and draw the rows of tiles that fit. This runs the models, so the window has a painter of its own."""
        style = style.scaled(_ON_PAGE if self.stills else 1)
        layout = self.layout(box, style)
        rows = max(int((box.height + layout.gap + 0.01) / layout.height), 1)
        tiles = self.stills or [self.maker.tile(clip) for clip in self.clips[: rows * layout.columns]]
        marks = [mark for index, tile in enumerate(tiles) for mark in layout.still_marks(tile, index, style)]

        def bodies(frame: float) -> list[Mark]:
            frames = [tile.telling_frame if self.stills else int(frame) for tile in tiles]
            return [mark for at, tile in enumerate(tiles) for mark in layout.body_marks(tile, at, frames[at], style)]

        return Drawing([*marks, *bodies(0)]) if self.stills else Drawing(marks, bodies)
