"""The command that renders skeletons as a data set."""

import viewshift
from viewshift.cli.console import ProgressBars, report_outcome
from viewshift.cli.options import ClipName, Json, Out, Paths


def studio(paths: Paths, out: Out, clip: ClipName = None, as_json: Json = False) -> None:
    """Render skeleton clips as a three-camera data set in NTU's layout. Run it again to carry on."""
    with ProgressBars() as bars:
        outcome = viewshift.render(paths, out, clip=clip, progress=bars)
    report_outcome(outcome, f"Rendered {len(outcome.written)} clips into {out}", as_json)


COMMANDS = (studio,)
