"""The `mfdemo` command."""

import argparse
import os
import re
import sys
from importlib import import_module
from urllib.parse import SplitResult, urlsplit

from mfdemo.network import MEMORY_GB, PUBLIC_URL, own_address
from mfdemo.paths import ROOT


def streamlit_arguments(given: list[str] | None = None) -> list[str]:
    parser = argparse.ArgumentParser(
        prog="mfdemo",
        description="Open the live recommender. Other flags, such as --server.port, go "
        "to Streamlit.",
        epilog="mfdemo publish FILE.html writes the lecture as one file; see mfdemo publish -h.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--classroom",
        action="store_true",
        help="let anyone on this network open the page; there is no password",
    )
    parser.add_argument(
        "--public-url",
        type=_public_url,
        metavar="URL",
        help="the address of a proxy, tunnel or hosting service in front of the app",
    )
    parser.add_argument(
        "--memory",
        type=_gigabytes,
        metavar="GB",
        help="the most that the server may use; by default, half of this computer's",
    )
    options, flags = parser.parse_known_args(given)
    if options.memory:
        os.environ[MEMORY_GB] = str(options.memory)
    if options.classroom:
        flags = ["--server.address=0.0.0.0", "--server.allowedHosts=*", *flags]
    if url := options.public_url:
        os.environ[PUBLIC_URL] = f"{url.scheme}://{url.netloc}"
        hosts = (
            f"--server.allowedHosts={host}" for host in (url.hostname, "localhost", "127.0.0.1")
        )
        flags = [*hosts, "--browser.serverAddress=localhost", *flags]
    elif options.classroom:
        # Naming an address also stops Streamlit from looking up this machine's public one.
        flags = [f"--browser.serverAddress={own_address()}", *flags]
    return ["run", str(ROOT / "app.py"), *flags]


def _gigabytes(text: str) -> float:
    found = re.fullmatch(r"(?i)(\d{1,5}(\.\d+)?) ?(GB?)?", text)
    if not found or float(found[1]) < 1:
        raise argparse.ArgumentTypeError("give 1 or more gigabytes, like 4 or 1.5")
    return float(found[1])


def _public_url(text: str) -> SplitResult:
    try:
        url = urlsplit(text if "//" in text else f"https://{text}")
        plain = (
            url.hostname
            and url.port != 0
            and not (url.path.strip("/") or url.query or url.username)
        )
    except ValueError:
        plain = False
    if not plain or url.scheme not in ("http", "https"):
        raise argparse.ArgumentTypeError("give a host with no path, like https://class.example.org")
    return url


def main() -> None:
    if sys.argv[1:2] == ["publish"]:
        import_module("mfdemo.publish").main(sys.argv[2:])
        return
    arguments = streamlit_arguments()
    # The kernels load, or compile, while the server and the browser start.
    import_module("mfdemo.ui.warm_up").start()
    from streamlit.web import cli

    cli.main(arguments, prog_name="mfdemo")
