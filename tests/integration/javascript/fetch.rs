//! A JavaScript plugin's `fetch`, against servers on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};

use serde_json::{Map, json};

use super::Kit;
use crate::harness::assert_mentions;

const MEETING: usize = 3;
const LARGE_BYTES: usize = 1 << 20;

struct Server {
    url: String,
    requests: Arc<AtomicUsize>,
}

impl Server {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (url, requests) = (format!("http://{}", listener.local_addr().unwrap()), Arc::<AtomicUsize>::default());
        let (counted, meeting) = (requests.clone(), Arc::new(Barrier::new(MEETING)));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counted.fetch_add(1, SeqCst);
                let meeting = meeting.clone();
                std::thread::spawn(move || answer(stream, &meeting));
            }
        });
        Self { url, requests }
    }
}

/// Describes the request, unless its path asks for something else.
fn answer(stream: TcpStream, meeting: &Barrier) -> Option<()> {
    let mut reader = BufReader::new(&stream);
    let head: Vec<_> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let [method, path, _] = head.first()?.split(' ').collect::<Vec<_>>()[..] else { return None };
    let header = |line: &String| line.split_once(": ").map(|(name, value)| (name.into(), json!(value)));
    let headers: Map<_, _> = head.iter().filter_map(header).collect();
    let length = headers.get("content-length").and_then(|length| length.as_str()?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let described = json!({"method": method, "path": path, "headers": headers, "body": String::from_utf8_lossy(&body)});
    let (status, body) = match path.split_once('?').unwrap_or((path, "")) {
        ("/silent", _) => return reader.read(&mut [0]).ok().map(drop),
        ("/cut", _) => return write!(&stream, "HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nabc").ok(),
        ("/meet", _) => ("200 OK".into(), meeting.wait().is_leader().to_string()),
        ("/large", _) => ("200 OK".into(), "x".repeat(LARGE_BYTES)),
        ("/loop", _) => ("302 Found\r\nlocation: /loop".into(), String::new()),
        (status @ ("/303" | "/307"), to) => (format!("{} Moved\r\nlocation: {to}", &status[1..]), String::new()),
        ("/absent", _) => ("404 Not Found\r\nx-tag: a\r\nx-tag: b".into(), "no".into()),
        _ => ("200 OK".into(), described.to_string()),
    };
    write!(&stream, "HTTP/1.1 {status}\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}", body.len()).ok()
}

#[test]
fn fetches_from_the_origins_that_it_declares() {
    let (first, second, undeclared) = (Server::start(), Server::start(), Server::start());
    let kit = Kit::permitted(&format!("network = [{:?}, {:?}]", first.url, second.url));
    let origins = format!("const [a, b, c] = {};", json!([first.url, second.url, undeclared.url]));
    let result = |code: &str| kit.result("wait", &format!("{origins} {code}"));
    let failure = |code: &str| kit.failure("wait", &format!("{origins} {code}"));

    let sent = result(
        "const init = { method: 'post', headers: { 'X-Key': 'k' }, body: JSON.stringify({ city: '北京' }) };
        const { method, path, headers, body } = await (await fetch(`${a}/p?q=é#part`, init)).json();
        return [method, path, headers['x-key'], JSON.parse(body)]",
    );
    assert_eq!(sent, json!(["POST", "/p?q=%C3%A9", "k", {"city": "北京"}]));
    let absent =
        "const it = await fetch(a + '/absent'); return [it.ok, it.status, it.headers.get('X-Tag'), await it.text()]";
    assert_eq!(result(absent), json!([false, 404, "a, b", "no"]));
    let large = "const body = await (await fetch(a + '/large')).bytes();
        return (await (await fetch(a, { method: 'PUT', body })).json()).body.length";
    assert_eq!(result(large), LARGE_BYTES);

    // None of the three is answered until all have arrived.
    let overlapping = "return (await Promise.all([1, 2, 3].map(() => fetch(a + '/meet')))).map((it) => it.status)";
    assert_eq!(result(overlapping), json!([200, 200, 200]));
    let queued = "return (await Promise.all(Array.from({ length: 40 }, () => fetch(a)))).filter((it) => it.ok).length";
    assert_eq!(result(queued), 40);
    let timed_out = "return fetch(a + '/silent', { signal: AbortSignal.timeout(50) }).catch((error) => error.name)";
    assert_eq!(result(timed_out), "TimeoutError");

    let redirected = result(
        "const post = async (url) => {
            const response = await fetch(url, { method: 'POST', body: 'x', headers: { authorization: 'key' } });
            const { method, body, headers } = await response.json();
            return [response.redirected, method, body, headers.authorization ?? null];
        };
        return [await post(`${a}/307?/here`), await post(`${a}/303?${b}/there`),
            (await fetch(`${a}/303?${c}`, { redirect: 'manual' })).status]",
    );
    assert_eq!(redirected, json!([[true, "POST", "x", "key"], [true, "GET", "", null], 303]));

    for (code, expected, words) in [
        ("await fetch(c + '/?key=hidden')", "denied", &*undeclared.url),
        ("await fetch(`${a}/307?${c}`)", "denied", &undeclared.url),
        ("await fetch(a + '/loop')", "unavailable", "more than 20 times"),
        ("await fetch(a + '/cut')", "unavailable", &first.url),
        ("await fetch(a.replace('http', 'ftp'))", "invalid-argument", "not http or https"),
        ("await fetch(a, { headers: { a: 'b\\r\\nc: hidden' } })", "internal", "one line"),
        ("await fetch(a, { method: 'POST', body: {} })", "internal", "JSON.stringify"),
    ] {
        let (found, message, _) = failure(code);
        assert_eq!(found, expected, "{code}: {message}");
        assert_mentions(&message, &[words]);
        assert!(!message.contains("hidden"), "{message}");
    }
    assert_eq!(undeclared.requests.load(SeqCst), 0);
}
