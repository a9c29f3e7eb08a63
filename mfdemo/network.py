"""The address at which other devices reach this machine."""

import re
import socket
from contextlib import suppress

import psutil

MEMORY_GB = "MFDEMO_MEMORY_GB"
PUBLIC_URL = "MFDEMO_PUBLIC_URL"  # the environment variable that --public-url sets

_VIRTUAL_NAME = re.compile(
    r"docker|^br-|^veth|vmnet|vmware|vbox|virtualbox|virbr|^vnet|wsl|hyper-v|^bridge|^lx[cd]|"
    r"^u?tun|^tap|^wg|^ppp|tailscale|zerotier|^zt|vpn|bluetooth|parallels|^vnic",
    re.IGNORECASE,
)
# Windows may call a virtual adapter just "Ethernet 2", but its maker shows in its hardware address.
_VIRTUAL_HARDWARE = ("0a0027", "080027", "005056", "000c29", "00155d", "525400", "001c42")
_WIRELESS = re.compile(r"wi-?fi|^wl|wireless", re.IGNORECASE)


def _routed_address() -> str | None:
    """Where the default route starts. Connecting a UDP socket sends nothing."""
    with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))  # an address that is reserved for examples
        return str(probe.getsockname()[0])
    return None


def own_address() -> str:
    """A real adapter before a virtual one, then the default route's, then Wi-Fi. Else our name."""
    routed, states, found = _routed_address(), psutil.net_if_stats(), []
    for name, entries in psutil.net_if_addrs().items():
        hardware = "".join(entry.address for entry in entries if entry.family == psutil.AF_LINK)
        maker = re.sub("[:-]", "", hardware).lower()[:6]
        virtual = bool(_VIRTUAL_NAME.search(name)) or maker in _VIRTUAL_HARDWARE
        for entry in entries:
            usable = entry.family == socket.AF_INET and not entry.address.startswith(
                ("127.", "169.254.")
            )
            if usable and name in states and states[name].isup:
                found.append(
                    (virtual, entry.address != routed, not _WIRELESS.search(name), entry.address)
                )
    return min(found)[-1] if found else socket.gethostname()
