"""Where things are.

STARSIFT_BUILD names the folder of the built programs. STARSIFT_REFERENCES names one with real workunits, at
any depth: each a NAME.wu, with the stock program's result beside it as NAME.sah.
"""

import os
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("STARSIFT_BUILD", SOURCE / "build")).resolve()
SHARED = SOURCE.parent / "shared"
REFERENCES = Path(os.environ.get("STARSIFT_REFERENCES", SHARED / "workunits")).resolve()
