"""Set up a private environment, then open the app or run the tests.

python start.py [flags]         open the app
python start.py publish FILE    write the lecture as one HTML file
python start.py test [flags]    run the tests
"""

import os
import platform
import re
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
    works = _runs(python)
    if works and stamp.exists() and stamp.read_bytes() == wanted:
        return str(python)
    print(f"Installing {requirements.name} into {folder.name}. This happens once.", flush=True)
    try:
        if not works:
            venv.create(folder, clear=True, with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit("This Python can't make environments. On Debian or Ubuntu, install python3-venv.")
    pip = [
        str(python),
        "-m",
        "pip",
        "install",
        "--quiet",
        "--prefer-binary",
        "-r",
        str(requirements),
    ]
    installed = subprocess.run(pip, stderr=subprocess.PIPE, text=True, errors="replace")
    if installed.returncode:
        sys.exit(f"{installed.stderr}\nThe installation failed. {diagnosis(installed.stderr)}")
    stamp.write_bytes(wanted)
    return str(python)


def _runs(python: Path) -> bool:
    """An environment outlives the Python that made it, after an upgrade or a move."""
    try:
        return not subprocess.run([python, "-c", "import pip"], capture_output=True).returncode
    except OSError:
        return False


def diagnosis(complaint: str) -> str:
    """pip has one exit code for every failure, so its words are all there is to go by."""
    if re.search("Retrying|ConnectionError|ProxyError|SSLError|timed out", complaint):
        return "The package index can't be reached. Check the network, and run this command again."
    if re.search(
        "No matching distribution|Failed (building|to build)|subprocess-exited", complaint
    ):
        here = f"Python {platform.python_version()} on {platform.system()} {platform.machine()}"
        return f"The package named above has no wheel for {here}. Try another version of Python."
    return "pip's reason is above."


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mfdemo needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        requirements, command = "requirements-dev.txt", ["pytest", "-n", "2", "--maxfail=5"]
        command += arguments[1:]
    else:
        requirements, command = "requirements.txt", ["mfdemo", *arguments]
    python = environment(ROOT / ".venv", ROOT / requirements)
    try:
        # Files named after `publish` are relative to where the command was typed.
        here = Path.cwd() if arguments[:1] == ["publish"] else ROOT
        paths = os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")]))
        return subprocess.call(
            [python, "-m", *command], cwd=here, env=os.environ | {"PYTHONPATH": paths}
        )
    except KeyboardInterrupt:
        return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
