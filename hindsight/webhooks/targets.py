"""Keeping deliveries away from the network that this server stands in."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from memory.conf import conf
from memory.errors import InvalidInput

# IPv6 ranges whose last 32 bits are an IPv4 address: mapped, compatible and translated.
CARRYING_IPV4 = [ip_network(prefix) for prefix in ("::ffff:0:0/96", "::/96", "64:ff9b::/96")]


def addresses_for(host: str, port: int) -> list[str]:
    """The caller connects to these, and never to the name, whose next lookup could give another answer."""
    found = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    allowed = host.lower() in (name.lower() for name in conf.WEBHOOK_ALLOWED_HOSTS)
    if not allowed and not all(is_public(ip_address(address)) for address in found):
        raise InvalidInput(
            f"Refused: {host} leads to a private, loopback or link-local address. "
            "To allow it, add it to HINDSIGHT_WEBHOOK_ALLOWED_HOSTS."
        )
    return list(dict.fromkeys(found))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        if any(address in network for network in CARRYING_IPV4):
            return is_public(IPv4Address(address.packed[-4:]))
        if (
            address.is_site_local
            or address.is_reserved
            or (address.sixtofour and not address.sixtofour.is_global)
        ):
            return False
    return address.is_global and not address.is_multicast
