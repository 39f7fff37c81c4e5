"""The command that renders skeletons as a data set."""

from viewshift.cli.console import ProgressBars, report_outcome
from viewshift.cli.options import ClipName, Json, Out, Paths
from viewshift.data.catalogue import open_catalogue
from viewshift.files import refuse_inside
from viewshift.studio.folder_writer import export


def studio(paths: Paths, out: Out, clip: ClipName = None, as_json: Json = False) -> None:
    """Render skeleton clips as a three-camera data set in NTU's layout. Run it again to carry on."""
    refuse_inside(out, tuple(paths))
    catalogue = open_catalogue(*paths)
    if clip is None:
        catalogue = catalogue.without_strays()
    with ProgressBars() as bars:
        outcome = export(catalogue, clip, out, bars)
    report_outcome(outcome, f"Rendered {len(outcome.written)} clips into {out}", as_json)


COMMANDS = (studio,)
