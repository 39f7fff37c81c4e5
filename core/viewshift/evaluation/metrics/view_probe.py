"""How much of the view an encoding gives away. The model's own view classifier was trained to fail, so cannot tell."""

import numpy as np

FOLDS = 5
FRAMES = 4  # of each clip
MOST_CLIPS = 1000


class ViewProbe:
    """A fresh linear classifier of frozen encodings, tested on takes that it was not fitted to."""

    def __init__(self) -> None:
        self._features: list[np.ndarray] = []
        self._views: list[int] = []
        self._takes: list[str] = []

    def add(self, encodings: np.ndarray, view: int | None, take: str) -> None:
        """Add a clip's encodings (T, ...), and which view its camera has."""
        if view is not None and len(self._views) < MOST_CLIPS:
            frames = ((np.arange(FRAMES) + 0.5) / FRAMES * len(encodings)).astype(int)
            self._features.append(encodings[frames].reshape(FRAMES, -1))
            self._views.append(view)
            self._takes.append(take)

    def finish(self) -> tuple[float, float] | None:
        """Give the mean over views of the share of frames told right, and chance. None with too few views or takes."""
        views = np.array(self._views)
        takes = np.array(self._takes)
        common = [view for view in np.unique(views) if len(set(takes[views == view])) >= FOLDS]
        if len(common) < 2:
            return None
        kept = np.isin(views, common)
        features = np.stack(self._features)[kept].reshape(kept.sum() * FRAMES, -1)
        features -= features.mean(0)
        features /= np.sqrt(np.square(features).sum(1).mean()) + 1e-12
        wanted = views[kept].repeat(FRAMES)[:, None] == common
        folds = (np.unique(takes[kept], return_inverse=True)[1] % FOLDS).repeat(FRAMES)
        kernel = features @ features.T + 1
        guesses = np.zeros(len(features), int)
        for fold in range(FOLDS):
            # Ridge regression in its dual form, each view weighing the same.
            fit = folds != fold
            test = ~fit
            ridge = wanted[fit] @ wanted[fit].mean(0) * len(common)
            weights = np.linalg.solve(kernel[np.ix_(fit, fit)] + np.diag(ridge), wanted[fit].astype(float))
            guesses[test] = (kernel[np.ix_(test, fit)] @ weights).argmax(1)
        recalls = [np.mean(guesses[rows] == index) for index, rows in enumerate(wanted.T)]
        return float(np.mean(recalls)), 1 / len(common)
