"""Where phones can reach this computer."""

import ipaddress

import ifaddr

# Adapters of containers, virtual machines and VPNs, which a phone on the Wi-Fi cannot reach.
_VIRTUAL = ("docker", "br-", "veth", "vir", "vmnet", "vbox", "tun", "utun", "tailscale", "hyper-v")


def lan_addresses() -> list[str]:
    """This computer's IPv4 addresses, the likeliest first. Nothing is sent to find them."""
    found = [
        (adapter.nice_name.lower().startswith(_VIRTUAL), ipaddress.IPv4Address(ip.ip))
        for adapter in ifaddr.get_adapters()
        for ip in adapter.ips
        if ip.is_IPv4
    ]
    found.sort(key=lambda item: (item[0], item[1].is_link_local, not item[1].is_private))
    return [str(address) for _, address in found if not address.is_loopback]
