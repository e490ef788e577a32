//! Installing from URLs and files, and the rules that every transfer keeps.

use std::sync::mpsc;
use std::time::Duration;

use super::certificates::{Certificates, SEEMINGLY_REMOTE};
use super::server::{Handler, Server, Stream, hang, reply, serving};
use super::{MAX_PACKAGE_BYTES, install, not_installed, one_error, package, sha256, user};
use crate::harness::assert_mentions;

fn redirecting_to(location: String) -> impl Handler {
    move |_: &_, stream: &mut dyn Stream| reply(stream, 302, &[("Location", &location)], b"")
}

#[test]
fn a_url_installs_if_it_matches_its_pin() {
    let (certificates, bytes) = (Certificates::new(), package(&user(), "1.0.0").1);
    let server = Server::secure(&certificates, serving(bytes.clone()));
    let (url, witmoot) = (server.url("/probe.wasm"), certificates.trusted_by(user()));
    let pinned = |bytes: &[u8]| format!("{url}#sha256={}", witmoot_catalog::digest(bytes).to_uppercase());
    not_installed(&witmoot, &pinned(b"another"), &[&format!("has the digest {}, not", sha256(&bytes))]);
    for fragment in ["#sha256=abc", "#sha256:", "#md5=0", "#"] {
        not_installed(&witmoot, &format!("{url}{fragment}"), &["is not a pin", "`sha256=`"]);
    }
    assert_eq!(server.requests().len(), 1);
    assert_eq!(install(&witmoot, &pinned(&bytes)), "1.0.0");
    assert_eq!(install(&certificates.trusted_by(user()), &url), "1.0.0");
}

#[test]
fn a_certificate_must_be_trusted_and_for_the_host() {
    let certificates = Certificates::new();
    let server = Server::secure(&certificates, serving("bytes"));
    let url = server.url("/probe.wasm");
    not_installed(&user(), &url, &["no authority that this machine trusts", "SSL_CERT_FILE"]);
    not_installed(&Certificates::new().trusted_by(user()), &url, &["no authority that this machine trusts"]);
    not_installed(&user().with("SSL_CERT_FILE", "mistyped.pem"), &url, &["mistyped.pem"]);
    not_installed(
        &certificates.trusted_by(user()),
        &url.replace("127.0.0.1", "localhost"),
        &["not valid", "localhost"],
    );
    assert!(server.requests().is_empty());
}

#[test]
fn plain_http_is_only_for_loopback() {
    let server = Server::plain(serving(package(&user(), "1.0.0").1));
    let remote = format!("{SEEMINGLY_REMOTE}:{}", server.port);
    let hop = Server::plain(redirecting_to(format!("http://{remote}/")));
    for source in [format!("http://{remote}/"), hop.url("/")] {
        not_installed(&user(), &source, &["plain HTTP is only for loopback", "use https://"]);
    }
    let proxy = server.behind_proxy();
    not_installed(&user().with("HTTPS_PROXY", &proxy.url("")), &format!("oci://{remote}/probe:1"), &[&remote]);
    assert_eq!(proxy.requests().iter().map(|request| &request.method).collect::<Vec<_>>(), ["CONNECT"]);
    assert!(server.requests().is_empty());
    assert_eq!(install(&user(), &server.url("/")), "1.0.0");
}

#[test]
fn redirects_are_followed_but_never_down_to_http() {
    let (certificates, bytes) = (Certificates::new(), package(&user(), "1.0.0").1);
    let witmoot = certificates.trusted_by(user());
    let (plain, secure) = (Server::plain(serving(bytes.clone())), Server::secure(&certificates, serving(bytes)));
    for (location, expected) in [
        (plain.url("/"), "from HTTPS down to plain HTTP"),
        (format!("file://{}", witmoot.path("probe.wasm").display()), "not a web address"),
        ("/again".to_owned(), "more than 10 redirects"),
    ] {
        not_installed(&witmoot, &Server::secure(&certificates, redirecting_to(location)).url("/"), &[expected]);
    }
    let realm = format!("Bearer realm=\"{}\"", plain.url("/token"));
    let registry =
        Server::secure(&certificates, move |_, stream| reply(stream, 401, &[("WWW-Authenticate", &realm)], b""));
    not_installed(&witmoot, &format!("oci://{}/probe:1", registry.host()), &["from HTTPS down to plain HTTP"]);
    assert!(plain.requests().is_empty());
    assert_eq!(install(&witmoot, &Server::secure(&certificates, redirecting_to(secure.url("/"))).url("/")), "1.0.0");
}

#[test]
fn the_proxy_variables_are_honoured_except_for_loopback() {
    let certificates = Certificates::new();
    let server = Server::secure(&certificates, serving(package(&user(), "1.0.0").1));
    let (proxy, remote) = (server.behind_proxy(), format!("{SEEMINGLY_REMOTE}:{}", server.port));
    let proxied = |variable| certificates.trusted_by(user()).with(variable, &proxy.url(""));
    assert_eq!(install(&proxied("ALL_PROXY"), &server.url("/")), "1.0.0");
    let exempt = proxied("HTTPS_PROXY").with("NO_PROXY", SEEMINGLY_REMOTE);
    assert_eq!(install(&exempt, &format!("https://{remote}/")), "1.0.0");
    assert!(proxy.requests().is_empty());

    for variable in ["HTTPS_PROXY", "ALL_PROXY"] {
        assert_eq!(install(&proxied(variable), &format!("https://{remote}/")), "1.0.0");
    }
    assert_eq!(proxy.requests().iter().map(|request| &request.path).collect::<Vec<_>>(), [&remote, &remote]);

    let refusing = Server::plain(|_, stream| reply(stream, 407, &[], b""));
    let witmoot = user().with("HTTPS_PROXY", &format!("http://ada:hunter2@{}", refusing.host()));
    assert!(!not_installed(&witmoot, &format!("https://{remote}/"), &["the proxy in HTTPS_PROXY"]).contains("hunter2"));
}

#[test]
fn the_size_limit_is_enforced_early_and_while_streaming() {
    let (witmoot, expected) = (user(), ["larger than the limit of 128 MiB"]);
    let declared = Server::plain(|_, stream| {
        write!(stream, "HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n", MAX_PACKAGE_BYTES + 1)?;
        hang(stream)
    });
    not_installed(&witmoot, &declared.url("/"), &expected);

    let (report, sent) = mpsc::channel();
    let endless = Server::plain(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        let mebibyte = vec![0; 1 << 20];
        report.send((0..256).take_while(|_| stream.write_all(&mebibyte).is_ok()).count()).unwrap();
        Ok(())
    });
    not_installed(&witmoot, &endless.url("/"), &expected);
    assert!((128..256).contains(&sent.recv().unwrap()));

    std::fs::File::create(witmoot.path("huge.wasm")).unwrap().set_len(MAX_PACKAGE_BYTES as u64 + 1).unwrap();
    not_installed(&witmoot, "huge.wasm", &expected);
}

#[test]
fn a_server_that_stalls_or_trickles_is_given_up() {
    let witmoot = user().with("WITMOOT_TRANSFER_TIMEOUT", "1s");
    let server = Server::plain(|request, stream| {
        if request.path == "/trickle" {
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 600\r\n\r\n")?;
            for _ in 0..600 {
                stream.write_all(b"x")?;
                std::thread::sleep(Duration::from_millis(100));
            }
        }
        hang(stream)
    });
    let expected = ["stalled for 1s", "WITMOOT_TRANSFER_TIMEOUT"];
    not_installed(&witmoot, &server.url("/silent"), &expected);
    not_installed(&witmoot, &server.url("/trickle"), &expected);
    let file = package(&witmoot, "1.0.0").0;
    one_error(&witmoot, &["plugin", "publish", &file, &format!("oci://{}/probe", server.host())], &expected);
    not_installed(&user().with("WITMOOT_TRANSFER_TIMEOUT", "soon"), &server.url("/"), &["not a length of time"]);
}

#[test]
fn a_slow_download_may_outlast_the_time_out() {
    let bytes = package(&user(), "1.0.0").1;
    let server = Server::plain(move |_, stream| {
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
        bytes.chunks(bytes.len() / 40).try_for_each(|chunk| {
            std::thread::sleep(Duration::from_millis(100));
            stream.write_all(chunk)
        })
    });
    assert_eq!(install(&user().with("WITMOOT_TRANSFER_TIMEOUT", "3s"), &server.url("/")), "1.0.0");
}

#[test]
fn each_failure_names_its_cause_and_its_fix() {
    let witmoot = user();
    let server = Server::plain(|request, stream| match request.path[1..4].parse() {
        Ok(status) => reply(stream, status, &[], b"<html>"),
        Err(_) if request.path == "/cut" => stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"),
        Err(_) => Ok(()),
    });
    for (source, expected) in [
        (server.url("/404?token=hunter2"), ["404 Not Found", "check the URL"]),
        (server.url("/403"), ["403 Forbidden", "download the file yourself"]),
        (server.url("/503"), ["503 Service Unavailable", "try again later"]),
        (server.url("/cut"), ["cut short", "try again"]),
        (server.url("/hang-up?token=hunter2"), ["the connection to", "the server is running"]),
        (format!("https://{}/", server.host()), ["does not speak HTTPS", "check the port"]),
        (format!("http://ada:hunter2@{}/200", server.host()), ["user name or password", "leave that out"]),
        (format!("ftp://{}/", server.host()), ["ftp:// is not supported", "use oci://"]),
        ("https://".to_owned(), ["the URL is wrong", "https://HOST/PATH"]),
        (format!("{}/probe:1", server.host()), ["no such file", "start with oci://"]),
        ("docker".to_owned(), ["it is a folder", "the path of a file"]),
    ] {
        assert!(!not_installed(&witmoot, &source, &expected).contains("hunter2"));
    }
}

#[test]
fn a_file_may_be_named_by_a_url_or_piped_in() {
    let witmoot = user();
    let bytes = package(&witmoot, "1.0.0").1;
    witmoot.write("my plugin#1.wasm", &bytes);
    assert_eq!(install(&witmoot, "my plugin#1.wasm"), "1.0.0");
    assert_eq!(install(&user(), &format!("file://{}", witmoot.path("my%20plugin%231.wasm").display())), "1.0.0");
    let ran = user().run_with_input(&["plugin", "install", "-", "--allow-unsigned", "--yes"], &bytes);
    assert!(ran.succeeded, "{ran:?}");
}

#[cfg(target_os = "linux")]
#[test]
fn the_progress_bar_is_for_a_terminal_only() {
    let (registry, witmoot) = (super::docker_registry::Registry::anonymous(), user().with("TERM", "xterm"));
    let file = package(&witmoot, "1.0.0").0;
    witmoot.ok(&["key", "new", "ours"]);
    witmoot.ok(&["plugin", "sign", &file, "--key", "ours"]);
    let on_terminal = |args: String| {
        let plain = witmoot.command(&[]);
        let mut script = std::process::Command::new("script");
        script.args(["-qec", &format!("\"$WITMOOT\" {args}"), "/dev/null"]).current_dir(witmoot.path(""));
        script
            .env("WITMOOT", plain.get_program())
            .envs(plain.get_envs().filter_map(|(name, value)| Some((name, value?))));
        let output = script.output().expect("this test needs util-linux's `script` on PATH");
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let (shown, hidden) = (registry.reference("shown:1"), registry.reference("hidden:1"));
    assert_mentions(&on_terminal(format!("plugin publish {file} {shown}")), &["Publishing ", "KiB/"]);
    assert_mentions(&on_terminal(format!("plugin index append a.toml {shown}")), &["Fetching ", "KiB/"]);
    for args in [&["plugin", "publish", &file, &hidden][..], &["plugin", "index", "append", "b.toml", &hidden]] {
        let ran = witmoot.run(args);
        assert!(ran.succeeded && ran.stderr.is_empty() && !ran.stdout.contains(['\r', '\x1b']), "{ran:?}");
    }
}
