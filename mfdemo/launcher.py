"""The `mfdemo` command."""

import argparse
import socket
import sys
from importlib import import_module
from threading import Thread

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
    options, flags = parser.parse_known_args(given)
    if options.classroom:
        # Naming an address also stops Streamlit from looking up this machine's public one.
        shared = [
            "--server.address=0.0.0.0",
            "--server.allowedHosts=*",
            f"--browser.serverAddress={_network_address()}",
        ]
        flags = shared + flags
    return ["run", str(ROOT / "app.py"), *flags]


def _network_address() -> str:
    """This machine's address on its network, or else its name."""
    import psutil

    addresses = (
        entry.address
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET
        and not name.startswith(("docker", "br-", "veth", "vmnet"))
    )
    return next(
        (a for a in addresses if not a.startswith(("127.", "169.254."))), socket.gethostname()
    )


def main() -> None:
    if sys.argv[1:2] == ["publish"]:
        import_module("mfdemo.publish").main(sys.argv[2:])
        return
    arguments = streamlit_arguments()
    from streamlit.web import cli

    # The kernels load, or compile, while the server and the browser start.
    Thread(target=import_module("mfdemo.ui.warm_up").warm_up, daemon=True).start()
    cli.main(arguments, prog_name="mfdemo")
