//! Sends one HTTP request for a plugin. It uses no proxy, which would resolve names out of sight of
//! the address check.

mod address;

use std::net::SocketAddr;
use std::time::Duration;

use http::{Request, Response};
use hyper::body::Incoming;
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_rustls::TlsConnector;
use url::Host;
use wasmtime_wasi_http::io::TokioIo;
use wasmtime_wasi_http::{Error, RequestOptions, WasiBody};
use witmoot_catalog::Origin;

pub(crate) use self::address::{Unreachable, Zone, addresses, is_inside};

/// For each address, so that one that does not answer leaves time for the next.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Drives a connection while its response is read.
pub(crate) type Connection = Box<dyn Future<Output = Result<(), Error>> + Send>;

pub(crate) async fn system_resolver(name: String, port: u16) -> std::io::Result<Vec<SocketAddr>> {
    Ok(tokio::net::lookup_host((name, port)).await?.collect())
}

/// `addresses` are the origin's, already checked.
pub(crate) async fn send(
    origin: &Origin,
    addresses: &[SocketAddr],
    mut request: Request<WasiBody>,
    options: RequestOptions,
) -> Result<(Response<Incoming>, Connection), Error> {
    let stream = connect(addresses, options.connect_timeout.unwrap_or(CONNECT_TIMEOUT)).await?;
    // Another name in this header would reach another site at the same address.
    let host = origin.authority().try_into().map_err(|_| Error::HttpRequestUriInvalid)?;
    request.headers_mut().insert(http::header::HOST, host);
    *request.uri_mut() = request.uri().path_and_query().cloned().map(Into::into).unwrap_or_default();
    let exchanged = async {
        if !origin.tls {
            return exchange(stream, request).await;
        }
        let name = match &origin.host {
            Host::Domain(name) => ServerName::try_from(name.clone()).map_err(Error::InvalidDnsNameError)?,
            Host::Ipv4(address) => (*address).into(),
            Host::Ipv6(address) => (*address).into(),
        };
        exchange(
            TlsConnector::from(witmoot_outbound::TLS.clone()).connect(name, stream).await.map_err(Error::Tls)?,
            request,
        )
        .await
    };
    match options.first_byte_timeout {
        Some(patience) => timeout(patience, exchanged).await.map_err(|_| Error::HttpResponseTimeout)?,
        None => exchanged.await,
    }
}

async fn connect(addresses: &[SocketAddr], patience: Duration) -> Result<TcpStream, Error> {
    let mut error = Error::DestinationNotFound;
    for address in addresses {
        error = match timeout(patience, TcpStream::connect(address)).await {
            Ok(Ok(stream)) => return Ok(stream),
            Ok(Err(refused)) => Error::Connect(refused),
            Err(_) => Error::ConnectionTimeout,
        };
    }
    Err(error)
}

async fn exchange(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    request: Request<WasiBody>,
) -> Result<(Response<Incoming>, Connection), Error> {
    let (mut sender, connection) = hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
    // The task ends with its handle, so a guest that drops a response closes its connection.
    let connection = wasmtime_wasi::runtime::spawn(connection);
    let response = sender.send_request(request).await?;
    Ok((response, Box::new(async move { Ok(connection.await?) })))
}
