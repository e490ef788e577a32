//! A web server on loopback, plain or with TLS, that answers as a test tells it to and keeps what it is sent.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use super::certificates::Certificates;

const TLS_HANDSHAKE: u8 = 0x16;

pub(crate) struct Server {
    pub(super) port: u16,
    scheme: &'static str,
    requests: Arc<Mutex<Vec<Request>>>,
    stopped: Arc<AtomicBool>,
}

#[derive(Clone, Debug)]
pub(crate) struct Request {
    pub(super) method: String,
    /// With its query.
    pub(crate) path: String,
    /// By names in lower case.
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Vec<u8>,
}

pub(crate) trait Stream: Read + Write {}
impl<T: Read + Write> Stream for T {}

pub(crate) trait Handler: Fn(&Request, &mut dyn Stream) -> io::Result<()> + Send + Sync + 'static {}
impl<T: Fn(&Request, &mut dyn Stream) -> io::Result<()> + Send + Sync + 'static> Handler for T {}

impl Server {
    pub(crate) fn plain(handler: impl Handler) -> Self {
        Self::start(None, handler)
    }

    pub(crate) fn secure(certificates: &Certificates, handler: impl Handler) -> Self {
        let chain = vec![CertificateDer::from_pem_file(certificates.path("server.pem")).unwrap()];
        let key = PrivateKeyDer::from_pem_file(certificates.path("server.key")).unwrap();
        #[expect(deprecated, reason = "as in wasi:http, this panics if the build has a second crypto provider")]
        let builder = ServerConfig::builder();
        Self::start(Some(builder.with_no_client_auth().with_single_cert(chain, key).unwrap()), handler)
    }

    /// A proxy that joins every tunnel to `self`, whatever host is asked for.
    pub(crate) fn behind_proxy(&self) -> Self {
        let (port, requests) = (self.port, Arc::new(Mutex::new(Vec::new())));
        Self::listen("http", requests.clone(), move |mut client| {
            requests.lock().unwrap().push(read_request(&mut client)?);
            let mut server = TcpStream::connect(("127.0.0.1", port))?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            let (mut from, mut to) = (client.try_clone()?, server.try_clone()?);
            std::thread::spawn(move || io::copy(&mut from, &mut to));
            io::copy(&mut server, &mut client).map(drop)
        })
    }

    fn start(tls: Option<ServerConfig>, handler: impl Handler) -> Self {
        let (tls, requests) = (tls.map(Arc::new), Arc::new(Mutex::new(Vec::new())));
        Self::listen(if tls.is_some() { "https" } else { "http" }, requests.clone(), move |mut socket| {
            let serve = |stream: &mut dyn Stream| {
                let request = read_request(stream)?;
                requests.lock().unwrap().push(request.clone());
                handler(&request, stream).and_then(|()| stream.flush())
            };
            let mut first = [0];
            socket.peek(&mut first)?;
            match &tls {
                Some(tls) => serve(&mut StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), socket)),
                None if first == [TLS_HANDSHAKE] => Ok(()),
                None => serve(&mut socket),
            }
        })
    }

    fn listen(
        scheme: &'static str,
        requests: Arc<Mutex<Vec<Request>>>,
        serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), scheme, requests, stopped: Arc::default() };
        let (stopped, serve) = (server.stopped.clone(), Arc::new(serve));
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten().take_while(|_| !stopped.load(Ordering::SeqCst)) {
                let serve = serve.clone();
                std::thread::spawn(move || serve(socket));
            }
        });
        server
    }

    pub(super) fn host(&self) -> String {
        format!("127.0.0.1:{}", self.port)
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.host())
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stopped.store(true, Ordering::SeqCst);
        TcpStream::connect(self.host()).ok();
    }
}

pub(crate) fn reply(stream: &mut dyn Stream, status: u16, headers: &[(&str, &str)], body: &[u8]) -> io::Result<()> {
    let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    write!(stream, "HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {}\r\n{headers}\r\n", body.len())?;
    stream.write_all(body)
}

pub(crate) fn serving(body: impl Into<Vec<u8>>) -> impl Handler {
    let body = body.into();
    move |_: &Request, stream: &mut dyn Stream| reply(stream, 200, &[], &body)
}

/// Sends nothing more until the client hangs up.
pub(crate) fn hang(stream: &mut dyn Stream) -> io::Result<()> {
    stream.flush()?;
    stream.read_to_end(&mut Vec::new()).map(drop)
}

fn read_request(stream: &mut dyn Stream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = lines.next().ok_or(io::ErrorKind::UnexpectedEof)?;
    let header = |line: String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<_, _> = lines.filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let mut words = first.split(' ').map(str::to_owned);
    Ok(Request { method: words.next().unwrap(), path: words.next().unwrap(), headers, body })
}
