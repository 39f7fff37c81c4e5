"""Files that ship with viewshift: demo motions, bundled models, presets and the theme."""

from pathlib import Path

ROOT = Path(__file__).parent
