"""Plays a film in Chromium, from a local file."""

import json
import os
import subprocess

_PAGE = """<video src="%s" muted autoplay></video><script>
const film = document.querySelector("video");
film.onended = film.onerror = () => {
  const quality = film.getVideoPlaybackQuality();
  console.log("PLAYED " + JSON.stringify({
    error: film.error && film.error.message,
    time: film.currentTime,
    size: [film.videoWidth, film.videoHeight],
    frames: quality.totalVideoFrames,
  }) + " END");
  window.close();
};
</script>"""
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync "
    "--disable-component-update --autoplay-policy=no-user-gesture-required --enable-logging=stderr"
)


def played_in_chromium(program, film, folder):
    """What the video element reports when it has ended or failed. The page then closes, which ends the browser."""
    page = folder / "play.html"
    page.write_text(_PAGE % film.as_uri())
    command = [program, *_FLAGS.split(), f"--user-data-dir={folder / 'chromium'}", page.as_uri()]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        command.append("--no-sandbox")  # it will not start as root otherwise
    log = subprocess.run(command, capture_output=True, text=True, timeout=180).stderr
    assert "PLAYED " in log, log
    return json.loads(log.partition("PLAYED ")[2].partition(" END")[0])
