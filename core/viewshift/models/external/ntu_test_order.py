"""The order of NTU's test clips in the arrays of CTR-GCN's converter, whose score files name a clip only by its row."""

from dataclasses import replace
from functools import cache
from itertools import product

from viewshift.clip import Clip
from viewshift.data import splits
from viewshift.data.formats import ntu

_LAST_SETUP_OF_60 = 17
# The performers of each setup, from the first. Each did all 60 of its actions twice, before three cameras.
_PERFORMERS = """
1 2 3 4 5 6 7 8
3 7 8 9 10 11 12 13 14
1 2 7 8 15 16 17 18 19
3 7 8 20
4 10 13 15 16 17 18 21
1 7 8 15 16 17 19 22 23 24
1 7 8 15 16 17 18 19 25 26 27 28
1 7 8 15 19 25 29 30 31 32 33 34 35 36
7 8 15 16 17 19 25
7 8 13 15 16 17 18 19 21 25
1 2 7 8 15 16 17 18 19 25 27 28 38
7 8 15 16 17 18 19 25 27 28 37
7 8 15 16 17 18 19 25 27 28 37
7 8 15 17 19 25 27 37 39
7 8 15 16 17 19 25 37
7 8 19 21 25 39 40
3 7 8 9 15 16 17 20
8 41 42 43 44 45
8 41 42 46 47 48 49 50 51
8 41 43 44 52 53 54
55 56 57 58 59 60
61 62 63 64 65 66 67
55 56 57 58 59 60 61 62 63 64 65 66 67 68
57 60 61 62 63 64 67
55 56 58 59 65 66 68
8 41 44 49 50 51 69 70 71 72 74 75 76 77
6 8 11 41 43 44 78 79 80 81 82 83 84 85 86
8 41 42 43 46 48 70 73 87
6 8 41 43 44 48 49 51 67 74 75 80 88 89 90
8 11 41 43 44 48 67 75 76 81 85 88 91 92 93 94 95 96
6 8 41 42 43 44 51 67 82 85 96 97 98 99 100 101
8 41 43 44 67 102 103 104 105 106
"""
# The published test sides, by their numbers of clips and of classes.
PROTOCOLS = {
    (16_487, 60): "ntu60-xsub",
    (18_932, 60): "ntu60-xview",
    (50_919, 120): "ntu120-xsub",
    (59_477, 120): "ntu120-xset",
}


@cache
def names_in_order(protocol_name: str) -> tuple[str, ...]:
    """List a published test side in the converter's order: by name, and for cross-subject by performer first."""
    protocol = next(protocol for protocol in ntu.NTU.protocols if protocol.name == protocol_name)
    # A clip's side does not depend on its action, so the first action of a setup stands for all.
    firsts = [
        Clip(dataset=ntu.NTU, files={}, **ntu.name_fields(name))
        for setup, line in enumerate(_PERFORMERS.strip().splitlines(), 1)
        for name in _first_actions(setup, [int(number) for number in line.split()])
    ]
    tested = splits.split(firsts, replace(protocol, leaves_out=()), fold=1)[1]
    tested.sort(key=lambda clip: (clip.performer if protocol_name.endswith("xsub") else 0, clip.name))
    missing = set(protocol.leaves_out)
    names = (f"{clip.name[:-3]}{int(clip.name[-3:]) + step:03d}" for clip in tested for step in range(60))
    return tuple(name for name in names if name not in missing)


def _first_actions(setup: int, performers: list[int]) -> list[str]:
    action = 1 if setup <= _LAST_SETUP_OF_60 else 61
    return [
        f"S{setup:03d}C{camera:03d}P{performer:03d}R{replication:03d}A{action:03d}"
        for camera, performer, replication in product((1, 2, 3), performers, (1, 2))
    ]
