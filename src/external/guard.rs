//! Which hosts may be contacted. A stranger's page must not reach the private network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Url;

/// True if the URL's host is reserved for use in examples.
pub(super) fn is_example(url: &Url) -> bool {
    const RESERVED: [&str; 6] =
        ["example.com", "example.net", "example.org", "example", "invalid", "test"];
    url.domain().is_some_and(|name| RESERVED.iter().any(|domain| is_in_domain(name, domain)))
}

/// True for a name that only a private network can have, such as `wiki` or `wiki.internal`.
pub(super) fn is_private_name(name: &str) -> bool {
    const PRIVATE: [&str; 9] = [
        "corp",
        "home",
        "home.arpa",
        "internal",
        "intranet",
        "lan",
        "local",
        "localdomain",
        "private",
    ];
    let is_one_label = !name.trim_end_matches('.').contains('.');
    is_one_label || PRIVATE.iter().any(|domain| is_in_domain(name, domain))
}

fn is_in_domain(name: &str, domain: &str) -> bool {
    let subdomains = name.trim_end_matches('.').strip_suffix(domain);
    subdomains.is_some_and(|subdomains| subdomains.is_empty() || subdomains.ends_with('.'))
}

pub(super) fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => is_public_v6(address),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    let is_special = matches!(
        address.octets(),
        // This network, carrier-grade NAT, protocol assignments, benchmarks, multicast and beyond.
        [0, ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..] | [224..=255, ..]
    );
    !(is_special
        || address.is_loopback()
        || address.is_private()
        || address.is_link_local()
        || address.is_documentation())
}

fn is_public_v6(address: Ipv6Addr) -> bool {
    match address.segments() {
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
            is_public_v4((u32::from(high) << 16 | u32::from(low)).into())
        }
        // Teredo and documentation.
        [0x2001, 0 | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
