"""Where things are. STARSIFT_BUILD names the folder of the built programs."""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("STARSIFT_BUILD", SOURCE / "build")).resolve()
SHARED = SOURCE.parent / "shared"
