"""Where other people's data are. cases/public_data.csv says where to get each file."""

import os
import sys
from pathlib import Path

_CHOSEN = Path(__file__).resolve().parents[2] / os.environ.get("ENDORANGE_DATA", "data")
DATA = _CHOSEN / "data" if (_CHOSEN / "data").is_dir() else _CHOSEN
AUSTINMAN = DATA / "anatomy/austinman/AustinMan-v2_6-1x1x1_pngs.zip"


def skip_without(*paths: Path) -> None:
    """Ends the program as a skipped test."""
    if missing := [str(path) for path in paths if not path.exists()]:
        print(f"skipped: no {', '.join(missing)}; scripts/check-data says where to get the data")
        sys.exit(77)
