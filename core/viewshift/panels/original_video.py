"""Whether a video is known to be the sensor's whole picture, so that the joints' pixels tell where the faces are."""

from pathlib import Path

from viewshift.files import reading

_NTUS_ENCODER = b"Lavc55.18.102"  # its name stands in the stream, ahead of the first frame
_HEAD_BYTES = 2**16


def is_original_video(path: Path) -> bool:
    """Tell whether a clip's colour or infrared is a video as NTU released it.

    Its size proves nothing, as a crop can be enlarged again. But whatever crops, scales or mirrors a video has to
    encode it anew, and that replaces the name of the encoder. Extracted frames carry no such mark.
    """
    if path.is_dir():
        return False
    with reading(path, "a video"), path.open("rb") as file:
        return _NTUS_ENCODER in file.read(_HEAD_BYTES)
