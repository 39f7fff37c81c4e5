"""The class scores."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QPainter

from viewshift.panels.contents import Scores
from viewshift.panels.views import SCORES, TOP
from viewshift_app import theme
from viewshift_app.canvas.layered import Layered
from viewshift_app.widgets.controls import paint_fitted, paint_message, tip


class ScoresView(Layered):
    """A bar for each of a clip's most likely classes, and for its label, whose bar is the stronger."""

    def __init__(self) -> None:
        super().__init__()
        self.scores = Scores()
        self.setToolTip(tip(SCORES))

    def minimumSizeHint(self) -> QSize:
        return QSize(150, (TOP + 4) * self.fontMetrics().height())

    def show_scores(self, scores: Scores) -> None:
        self.scores = scores
        in_full = "; ".join(f"{bar.text} {bar.percent}" for bar in scores.bars)  # a narrow panel shortens names
        self.setToolTip("".join(map(tip, filter(None, [in_full, SCORES]))))
        self.renew()

    def paint_still(self, painter: QPainter) -> None:
        align = Qt.AlignmentFlag
        metrics = self.fontMetrics()
        room = QRectF(self.rect()).adjusted(8, 6, -8, -6)
        if not self.scores.top:
            paint_message(painter, room, self.scores.caption)
            return
        painter.setPen(theme.colour("muted"))
        flags = align.AlignBottom | Qt.TextFlag.TextWordWrap
        painter.drawText(room, flags, self.scores.caption)
        bars = self.scores.bars
        height = (room.height() - painter.boundingRect(room, flags, self.scores.caption).height()) / max(TOP, len(bars))
        height = min(height, 2 * metrics.height())
        painter.setPen(theme.colour("text"))
        for place, line in enumerate(bars):
            bar = QRectF(room.left(), room.top() + place * height, room.width(), height - 3)
            painter.fillRect(bar.adjusted(0, 0, (line.score - 1) * bar.width(), 0), theme.colour(line.ink))
            if line.ink == "truth":  # its bar may be too short to see
                painter.fillRect(QRectF(bar.left(), bar.top(), 2, bar.height()), theme.colour("truth"))
            text = bar.adjusted(4, -3, -4, 3)
            spare = int(text.width()) - metrics.horizontalAdvance(line.percent) - 4
            painter.drawText(text, align.AlignVCenter | align.AlignRight, line.percent)
            paint_fitted(painter, QRectF(text.left(), bar.top() - 1, spare, height), line.text)
