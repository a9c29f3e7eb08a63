"""Install what a benchmark needs, and run it. See docs/performance.md.

python benchmarks/run.py engine|accuracy|loading|page|lecture|room|classroom [flags]
"""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from start import environment  # noqa: E402

if __name__ == "__main__":
    name, *flags = sys.argv[1:] or ["engine"]
    if name not in ("engine", "accuracy", "loading", "page", "lecture", "room", "classroom"):
        sys.exit(__doc__)
    if name == "engine":
        peers = environment(ROOT / ".venv-peers", ROOT / "benchmarks/requirements-peers.txt")
        flags = ["--peers", peers, *flags]
    python = environment(ROOT / ".venv", ROOT / "requirements-dev.txt")
    sys.exit(subprocess.call([python, "-m", f"benchmarks.{name}", *flags], cwd=ROOT))
