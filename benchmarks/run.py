"""Install what a benchmark needs, and run it. See docs/performance.md.

python benchmarks/run.py NAME [flags]

NAME: engine, serving, accuracy, loading, page, arrival, lecture, room, classroom or memory
"""

import os
import platform
import subprocess
import sys
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from start import environment  # noqa: E402

NAMES = ("engine", "serving", "accuracy", "loading", "page", "arrival", "lecture", "room")
NAMES += ("classroom", "memory")


def peers_python():
    folder = ROOT / ".venv-peers"
    environment(folder, ROOT / "benchmarks/requirements-peers.txt")
    # PyPI's LIBMF builds with no vector instructions and no OpenMP unless it is told to.
    build = {"PIP_NO_CACHE_DIR": "1"}
    if (platform.system(), platform.machine()) == ("Linux", "x86_64"):
        flags = "-O3 -march=native -DUSEAVX -DUSEOMP -fopenmp"
        build |= {"CPPFLAGS": flags, "LDFLAGS": "-fopenmp"}
    with patch.dict(os.environ, build):
        return environment(folder, ROOT / "benchmarks/requirements-libmf.txt")


if __name__ == "__main__":
    name, *flags = sys.argv[1:] or ["engine"]
    if name not in NAMES:
        sys.exit(__doc__)
    if name in ("engine", "serving"):
        flags = ["--peers", peers_python(), *flags]
    python = environment(ROOT / ".venv", ROOT / "requirements-dev.txt")
    sys.exit(subprocess.call([python, "-m", f"benchmarks.{name}", *flags], cwd=ROOT))
