//! The guard and failed look-ups, with a stand-in resolver that knows only loopback.

use std::io::{Read, Write};
use std::net::{IpAddr, Ipv4Addr, TcpListener};

use super::names::NameError;
use super::*;

fn stand_in(name: &str) -> Result<Vec<IpAddr>, NameError> {
    match name {
        "inward.stand-in" => Ok(vec![Ipv4Addr::LOCALHOST.into()]),
        "further.stand-in" => Ok(vec![Ipv4Addr::new(127, 0, 0, 2).into()]),
        "mute.stand-in" => Err(NameError::Unanswered),
        _ => Err(NameError::NoSuchHost),
    }
}

type Answers = Result<Vec<Option<Probe>>, String>;

fn probe(urls: &[&str], allow_private: bool) -> Answers {
    probe_with_guard(urls, allow_private, guard::is_public)
}

fn is_kept_out(probe: &Option<Probe>) -> bool {
    matches!(probe, Some(Probe::Unverified(cause)) if cause.contains("private"))
}

fn test_prober(allow_private: bool, is_public: fn(IpAddr) -> bool) -> HttpProber {
    let patience = Duration::from_secs(20);
    let policy = RequestPolicy {
        allow_private,
        user_agent: "test".to_owned(),
        per_host: 2,
        retries: 0,
        timeout: patience,
        deadline: patience,
        max_retry_after: patience,
        interval: Duration::ZERO,
        headers: HostHeaders::default(),
        accept: AcceptedStatuses::default(),
        insecure_hosts: Globs::default(),
        github: None,
    };
    let transport = Transport { lookup: stand_in, is_public, through_proxies: false };
    HttpProber { transport, ..HttpProber::new(policy, None) }
}

fn probe_with_guard(urls: &[&str], allow_private: bool, is_public: fn(IpAddr) -> bool) -> Answers {
    let prober = test_prober(allow_private, is_public);
    let probes = prober.probe(urls.iter().map(|&url| url.into()).collect(), &())?;
    Ok(urls.iter().map(|&url| probes.get(url).cloned()).collect())
}

#[test]
fn only_public_addresses_pass_the_guard() {
    let private = "127.0.0.2 10.1.2.3 172.31.0.1 192.168.0.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 \
                   ::1 :: fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:7f00:1::";
    let public = "1.2.3.4 172.32.0.1 100.128.0.1 2a00::1 ::ffff:1.2.3.4 64:ff9b::102:304";
    for (addresses, expected) in [(private, false), (public, true)] {
        for address in addresses.split_whitespace() {
            assert_eq!(guard::is_public(address.parse().unwrap()), expected, "{address}");
        }
    }
}

#[test]
fn example_domains_are_skipped() {
    assert_eq!(
        probe(&["https://example.com/", "http://a.example.org./", "http://a.test/"], false),
        Ok(vec![None; 3])
    );
    assert!(!guard::is_example(&"https://counterexample.com/".parse().unwrap()));
}

#[test]
fn a_name_that_does_not_exist_is_dead_and_no_answer_is_not() {
    let probes = probe(&["http://gone.stand-in/", "http://mute.stand-in/"], false).unwrap();
    assert!(matches!(probes[..], [Some(Probe::Dead(_)), Some(Probe::Unverified(_))]), "{probes:?}");
    let offline = probe(&["http://a.stand-in/", "http://b.stand-in/", "http://c.stand-in/"], false);
    assert!(offline.unwrap_err().contains("offline"));
}

#[test]
fn a_private_address_is_not_contacted_by_number_or_by_name() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let urls = [format!("http://inward.stand-in:{port}/"), format!("http://127.0.0.1:{port}/")];
    for probe in probe(&[&urls[0], &urls[1]], false).unwrap() {
        assert!(is_kept_out(&probe), "{probe:?}");
    }
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());

    listener.set_nonblocking(false).unwrap();
    std::thread::spawn(move || answer_once(&listener, "200 OK"));
    assert_eq!(probe(&[&urls[0]], true), Ok(vec![Some(Probe::Works)]));
}

#[test]
fn an_unresolved_name_is_left_to_a_proxy_only_if_it_could_be_public() {
    let HttpProber { policy, transport, .. } = test_prober(false, guard::is_public);
    let client = HttpClient::new(policy, transport).unwrap();
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    for (name, may_be_sent) in [
        ("wiki", false),
        ("wiki.", false),
        ("build.team.internal", false),
        ("printer.home.arpa", false),
        ("gone.stand-in", true),
        ("internal.stand-in", true),
    ] {
        let url = format!("http://{name}/").parse().unwrap();
        assert_eq!(
            runtime.block_on(client.refuse_private_host(&url)).is_ok(),
            may_be_sent,
            "{name}"
        );
    }
}

#[test]
fn a_redirect_does_not_get_past_the_guard() {
    for inner in ["127.0.0.2", "further.stand-in"] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let redirect = format!("302 Found\r\nlocation: http://{inner}:{}/", address.port());
        let server = std::thread::spawn(move || answer_once(&listener, &redirect));
        // Here the first server stands for the internet.
        let probes = probe_with_guard(&[&format!("http://{address}/")], false, |ip| {
            ip == Ipv4Addr::LOCALHOST
        });
        assert!(is_kept_out(&probes.unwrap()[0]));
        server.join().unwrap();
    }
}

fn answer_once(listener: &TcpListener, head: &str) {
    let mut socket = listener.accept().unwrap().0;
    assert!(socket.read(&mut [0; 4096]).unwrap() > 0);
    write!(socket, "HTTP/1.1 {head}\r\ncontent-length: 0\r\n\r\n").unwrap();
}
