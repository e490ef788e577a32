//! An HTTP server on loopback that answers as a test tells it to, and remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

pub(crate) struct Server {
    pub(crate) url: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Server {
    /// `head` is the status, and any headers after it.
    pub(crate) fn answering(head: &str, body: impl AsRef<[u8]>) -> Self {
        Self::holding(1, head, body)
    }

    /// Answers only once `count` requests are open at the same time.
    pub(crate) fn holding(count: usize, head: &str, body: impl AsRef<[u8]>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { url: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let head = format!("HTTP/1.1 {head}\r\ncontent-length: {}\r\nconnection: close\r\n\r\n", body.as_ref().len());
        let (response, requests) = ([head.as_bytes(), body.as_ref()].concat(), server.requests.clone());
        std::thread::spawn(move || {
            loop {
                let held: Vec<TcpStream> = (listener.incoming().take(count).map(Result::unwrap))
                    .inspect(|stream| requests.lock().unwrap().push(read_request(stream)))
                    .collect();
                // A client may hang up on a response that it finds too large.
                held.into_iter().for_each(|mut stream| drop(stream.write_all(&response)));
            }
        });
        server
    }

    /// Each request so far, whole.
    pub(crate) fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// The path and query of each request so far.
    pub(crate) fn targets(&self) -> Vec<String> {
        self.requests().iter().map(|request| request.split(' ').nth(1).unwrap().to_owned()).collect()
    }
}

fn read_request(stream: &TcpStream) -> String {
    let (mut reader, mut request) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut request).unwrap() > "\r\n".len() {}
    let length =
        request.lines().find_map(|line| line.strip_prefix("content-length: ")).map_or(0, |n| n.parse().unwrap());
    reader.take(length).read_to_string(&mut request).unwrap();
    request
}
