//! Which addresses an origin may lead to. The check is on what the name resolves to when the
//! connection is made, and the connection goes to just those addresses.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use url::Host;
use witmoot_catalog::Origin;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Zone {
    Public,
    Private,
    Loopback,
    /// Link-local, where clouds serve their credentials, and whatever else is not one other host.
    Reserved,
}

#[derive(Debug)]
pub(crate) enum Unreachable {
    Unresolved(io::Error),
    Forbidden(IpAddr, Zone),
}

/// Whether an origin names this machine or its networks outright.
pub(crate) fn is_inside(origin: &Origin) -> bool {
    literal(origin).map_or_else(|| is_localhost(origin), |address| zone(address) != Zone::Public)
}

/// An address that is written out was granted as it is. A name must lead to public addresses only,
/// unless it is `localhost` or the operator allows private ones.
pub(crate) async fn addresses(
    origin: &Origin,
    allow_private: bool,
    resolve: impl AsyncFnOnce(String, u16) -> io::Result<Vec<SocketAddr>>,
) -> Result<Vec<SocketAddr>, Unreachable> {
    let with_port = |address| SocketAddr::new(address, origin.port);
    if let Some(address) = literal(origin) {
        return Ok(vec![with_port(address)]);
    } else if is_localhost(origin) {
        return Ok([Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()].map(with_port).to_vec());
    }
    let found = resolve(origin.host.to_string(), origin.port).await.map_err(Unreachable::Unresolved)?;
    let is_allowed = |zone| zone == Zone::Public || zone == Zone::Private && allow_private;
    match found.iter().map(SocketAddr::ip).find(|address| !is_allowed(zone(*address))) {
        Some(address) => Err(Unreachable::Forbidden(address, zone(address))),
        None => Ok(found),
    }
}

fn literal(origin: &Origin) -> Option<IpAddr> {
    match origin.host {
        Host::Ipv4(address) => Some(address.into()),
        Host::Ipv6(address) => Some(address.into()),
        Host::Domain(_) => None,
    }
}

fn is_localhost(origin: &Origin) -> bool {
    origin.name().is_some_and(|name| name == "localhost" || name.ends_with(".localhost"))
}

fn zone(address: IpAddr) -> Zone {
    match address {
        IpAddr::V4(address) => match address.octets() {
            [127, ..] => Zone::Loopback,
            // The second and third are the metadata services of Alibaba's cloud and of Azure.
            [169, 254, ..] | [100, 100, 100, 200] | [168, 63, 129, 16] => Zone::Reserved,
            [0 | 224..=255, ..] | [192, 0, 0, _] => Zone::Reserved,
            [10, ..] | [172, 16..=31, ..] | [192, 168, ..] | [100, 64..=127, ..] | [198, 18..=19, ..] => Zone::Private,
            _ => Zone::Public,
        },
        IpAddr::V6(address) => match address.segments() {
            [0, 0, 0, 0, 0, 0, 0, 1] => Zone::Loopback,
            // An IPv4 address in disguise: mapped, behind NAT64, or in 6to4.
            [0, 0, 0, 0, 0, 0xffff, high, low] | [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                zone(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            // Amazon's metadata service, and Teredo's tunnels.
            [0xfd00, 0xec2, ..] | [0x2001, 0, ..] => Zone::Reserved,
            [0xfc00..=0xfdff, ..] => Zone::Private,
            [0x2000..=0x3fff, ..] => Zone::Public,
            _ => Zone::Reserved,
        },
    }
}

#[cfg(test)]
mod tests {
    use futures::executor::block_on;

    use super::*;

    /// Resolves with an injected resolver. Nothing is connected to.
    fn lead(url: &str, allow_private: bool, answers: &[&str]) -> Result<Vec<SocketAddr>, Zone> {
        let resolve =
            async |_, port| Ok(answers.iter().map(|answer| SocketAddr::new(answer.parse().unwrap(), port)).collect());
        block_on(addresses(&Origin::of_url(url).unwrap(), allow_private, resolve)).map_err(|unreachable| {
            match unreachable {
                Unreachable::Forbidden(_, zone) => zone,
                Unreachable::Unresolved(error) => panic!("{error}"),
            }
        })
    }

    #[test]
    fn a_public_name_leads_only_to_public_addresses() {
        let (url, public) = ("https://api.example.com", "203.0.113.7");
        assert_eq!(lead(url, false, &[public, "2001:db8::1"]).unwrap().len(), 2);
        for (zone, answers) in [
            (Zone::Loopback, &["127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1", "2002:7f00:1::"][..]),
            (Zone::Private, &["10.1.2.3", "172.31.0.1", "192.168.0.1", "100.64.0.1", "fd12::1", "64:ff9b::a00:1"]),
            (Zone::Reserved, &["169.254.169.254", "::ffff:169.254.0.1", "fe80::1", "fd00:ec2::254", "0.0.0.0", "::"]),
            (Zone::Reserved, &["100.100.100.200", "224.0.0.1", "255.255.255.255", "ff02::1", "::7f00:1"]),
        ] {
            for answer in answers {
                assert_eq!(lead(url, false, &[public, answer]), Err(zone), "{answer}");
                assert_eq!(lead(url, true, &[answer]).is_ok(), zone == Zone::Private, "{answer}");
            }
        }
    }

    #[test]
    fn an_address_or_localhost_is_never_resolved() {
        assert_eq!(lead("http://10.0.0.1:81", false, &["203.0.113.7"]), Ok(vec!["10.0.0.1:81".parse().unwrap()]));
        assert!(lead("http://app.localhost", false, &["203.0.113.7"]).unwrap().iter().all(|to| to.ip().is_loopback()));
    }
}
