//! Which hosts may be contacted. A stranger's page must not reach the private network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use url::Url;

/// Names that exist only for use in examples.
pub(super) fn is_example(url: &Url) -> bool {
    const RESERVED: [&str; 6] =
        ["example.com", "example.net", "example.org", "example", "invalid", "test"];
    let name = url.domain().unwrap_or_default().trim_end_matches('.');
    let is_under = |domain| {
        name.strip_suffix(domain).is_some_and(|rest: &str| rest.is_empty() || rest.ends_with('.'))
    };
    RESERVED.into_iter().any(is_under)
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
    let embedded =
        |high: u16, low: u16| is_public_v4((u32::from(high) << 16 | u32::from(low)).into());
    match address.segments() {
        // NAT64 and 6to4 carry an IPv4 address.
        [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => embedded(high, low),
        // Teredo and documentation.
        [0x2001, 0 | 0xdb8, ..] => false,
        [first, ..] => (0x2000..0x4000).contains(&first),
    }
}
