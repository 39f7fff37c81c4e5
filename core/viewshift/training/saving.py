"""Which checkpoints a run writes, and what it does while another program keeps one of them open."""

import math
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path

from viewshift.errors import BadFile
from viewshift.models.card import Card
from viewshift.models.checkpoint import Network, save_checkpoint
from viewshift.training.run_folder import RunFolder
from viewshift.training.settings import Settings
from viewshift.training.state import State

_LAST_TRIES = 4  # each waits for `files.READER_SECONDS`


class Saver:
    """Writes a run's checkpoints and its state, and remembers a best one that could not be written yet."""

    def __init__(self, folder: RunFolder, state: State, settings: Settings, best_metric: tuple[str, int]) -> None:
        """`best_metric` is the validation metric that picks the best checkpoint, and +1 if more is better."""
        self.folder = folder
        self._state = state
        self._settings = settings
        self._best_metric = best_metric
        self._unwritten_best: tuple[float, Network, Card] | None = None

    def keep(self, card: Card, check: int, checks: int) -> None:
        """Add a validation's checkpoint to steps/. If `history` cannot hold all `checks`, evenly spaced ones stay."""
        network = self._state.averaged
        room = int(self._settings.history * 1e6 / sum(value.nbytes for value in network.state_dict().values()))
        if room > 0 and check % math.ceil(checks / room) == 0:
            # One that is there already has the same step, from before a kill.
            _replaced(self.folder.at(card.training.step), partial(save_checkpoint, network=network, card=card))

    def save(self, card: Card) -> list[Path]:
        """Write the best and the newest checkpoint and the state. Returns those that must wait for the next save.

        Windows does not let a file be replaced while a program has it open, and that must not end a run.
        """
        self._remember_if_best(card)
        waiting = []
        if self._unwritten_best:
            score, network, its_card = self._unwritten_best
            if _replaced(self.folder.best, partial(save_checkpoint, network=network, card=its_card)):
                self._state.best = score
                self._unwritten_best = None
            else:
                waiting.append(self.folder.best)
        if waiting and card.training.step == card.training.steps:
            return waiting  # the run must not look finished
        if not _replaced(self.folder.state, self._state.save):
            waiting.append(self.folder.state)
        if not _replaced(self.folder.last, partial(save_checkpoint, network=self._state.averaged, card=card)):
            waiting.append(self.folder.last)
        return waiting

    def finish(self, card: Card) -> None:
        """Save at the end of a run. No later save can make up for this one, so it is tried several times."""
        for _ in range(_LAST_TRIES):
            waiting = self.save(card)
            if not waiting:
                return
        raise BadFile(waiting[0], "cannot be replaced; close the program that has it open, and resume the run")

    def _remember_if_best(self, card: Card) -> None:
        if self._settings.keep != "best" or not card.scores:
            return
        metric, sign = self._best_metric
        score = sign * card.scores[metric]
        best = self._unwritten_best[0] if self._unwritten_best else self._state.best
        if best is None or score >= best:
            self._unwritten_best = score, deepcopy(self._state.averaged), card


def _replaced(path: Path, write: Callable[[Path], None]) -> bool:
    """Write a file, and give False if another program keeps it from being replaced. Other failures are raised."""
    try:
        write(path)
    except BadFile as error:
        if isinstance(error.__context__, PermissionError) and path.exists():
            return False
        raise
    return True
