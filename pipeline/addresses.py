"""Says what a host's name stands for, without looking it up."""

import ipaddress


def parse_address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def is_loopback(name: str) -> bool:
    address = parse_address(name)
    return address.is_loopback if address else name.lower() == "localhost"
