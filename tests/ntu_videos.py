"""Videos that pass as NTU's own, or as copies that were encoded again."""

import re

from viewshift.data.io.images import opencv


def write_video(path, frames, original):
    """Write (H, W, 3) frames as MPEG-4 in an AVI. An `original` gets the name of NTU's encoder."""
    cv2 = opencv()
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"DIVX"), 30, frames[0].shape[1::-1])
    for frame in frames:
        writer.write(frame)
    writer.release()
    if original:
        content = bytearray(path.read_bytes())
        start = re.search(rb"JUNK", content).end() + 4  # the header's padding has room for a name of any length
        content[start : start + 13] = b"Lavc55.18.102"
        path.write_bytes(content)
