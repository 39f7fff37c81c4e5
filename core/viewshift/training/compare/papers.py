"""The sizes of the papers' splits. A paper's figure is shown only beside a row that had its whole split."""

from collections.abc import Sequence

# The clips on the training and the test side of each fold of the papers' protocols.
SIDES: dict[str, Sequence[tuple[int, int]]] = {
    "ntu60-xsub": [(40_091, 16_487)],
    "ntu60-xview": [(37_646, 18_932)],
    "sbu-folds": [(282 - test, test) for test in (55, 52, 56, 54, 65)],
    "sysu-1": [(240, 240)] * 30,
    "sysu-2": [(240, 240)] * 30,
    "msr-xsub": [(160, 160)],
    "nucla-view3": [(1020, 464)],
}


def whole_split(protocol: str, sides: Sequence[tuple[int, int]]) -> str | None:
    """Name the paper's protocol if one seed's runs had all of it. `sides` count the clips that each fold used."""
    if protocol == "given":  # a converted file does not name its split, but the sizes of its sides give it away
        return next((name for name in ("ntu60-xsub", "ntu60-xview") if list(sides) == SIDES[name]), None)
    if protocol == "ntu60-xview-8to1":  # the paper does not say where it cut cross-view's training side
        whole = [sum(fold) for fold in sides] == [train for train, _ in SIDES["ntu60-xview"]]
    else:
        whole = list(sides) == SIDES.get(protocol)
    return protocol if whole else None
