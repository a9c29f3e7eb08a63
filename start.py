"""Set up a private environment, then open the app or run the tests.

python start.py [flags]         open the app
python start.py test [flags]    run the tests
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def environment(folder: Path, requirements: Path) -> str:
    """The Python of an environment that has `requirements`. It installs only after a change."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    stamp = folder / f"installed-{requirements.name}"
    wanted = requirements.read_bytes() + (ROOT / "requirements.txt").read_bytes()
    if python.exists() and stamp.exists() and stamp.read_bytes() == wanted:
        return str(python)
    print(f"Installing {requirements.name} into {folder.name}. This happens once.", flush=True)
    try:
        venv.create(folder, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit("This Python can't make environments. On Debian or Ubuntu, install python3-venv.")
    if subprocess.call([python, "-m", "pip", "install", "--quiet", "-r", requirements]):
        sys.exit("The installation failed. Check the network, and run this command again.")
    stamp.write_bytes(wanted)
    return str(python)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mfdemo needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        requirements, command = (
            "requirements-dev.txt",
            ["pytest", "-n", "2", "--maxfail=5", *arguments[1:]],
        )
    else:
        requirements, command = "requirements.txt", ["mfdemo", *arguments]
    python = environment(ROOT / ".venv", ROOT / requirements)
    try:
        return subprocess.call([python, "-m", *command], cwd=ROOT)
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
