//! Runs the asynchronous driver on the thread that calls it.
//!
//! Store calls come from plain threads and from inside a runtime's `block_on`, where no second runtime may start. A
//! runtime on another thread would add two hand-overs to every round trip. So the socket has no reactor: it only says
//! that it would block, and the caller sleeps until it would not.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use mio::event::Source;
use mio::{Events, Interest, Token};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio_postgres::config::Host;

/// The buffer is zeroed before each read, and it stays large after a large row.
const MAX_READ_BYTES: usize = 64 << 10;

trait Stream: Read + Write + Source + Send {}

impl<T: Read + Write + Source + Send> Stream for T {}

pub(super) struct Socket(Box<dyn Stream>);

/// Tells when a socket has something new.
pub(super) struct Watch {
    poll: mio::Poll,
    events: Events,
}

impl Socket {
    /// `address` spares the host's name from being looked up.
    pub(super) fn open(host: &Host, address: Option<IpAddr>, port: u16, wait: Duration) -> io::Result<(Self, Watch)> {
        let mut stream: Box<dyn Stream> = match (host, address) {
            (_, Some(address)) => Box::new(first_to_answer([(address, port).into()].into_iter(), wait)?),
            (Host::Tcp(name), None) => Box::new(first_to_answer((name.as_str(), port).to_socket_addrs()?, wait)?),
            #[cfg(unix)]
            (Host::Unix(folder), None) => {
                Box::new(mio::net::UnixStream::connect(folder.join(format!(".s.PGSQL.{port}")))?)
            }
        };
        let poll = mio::Poll::new()?;
        poll.registry().register(&mut *stream, Token(0), Interest::READABLE | Interest::WRITABLE)?;
        Ok((Self(stream), Watch { poll, events: Events::with_capacity(1) }))
    }
}

impl Watch {
    /// Returns false if nothing happened for all of that time.
    pub(super) fn wait(&mut self, patience: Duration) -> bool {
        let deadline = Instant::now() + patience;
        loop {
            let left = deadline.saturating_duration_since(Instant::now());
            match self.poll.poll(&mut self.events, Some(left)) {
                Ok(()) if !self.events.is_empty() => return true,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(()) if !left.is_zero() => {}
                _ => return false,
            }
        }
    }
}

fn first_to_answer(addresses: impl Iterator<Item = SocketAddr>, wait: Duration) -> io::Result<mio::net::TcpStream> {
    let mut failure = io::Error::other("its name has no address");
    for address in addresses {
        match std::net::TcpStream::connect_timeout(&address, wait) {
            Ok(stream) => {
                stream.set_nodelay(true)?;
                stream.set_nonblocking(true)?;
                return Ok(mio::net::TcpStream::from_std(stream));
            }
            Err(error) => failure = error,
        }
    }
    Err(failure)
}

fn attempt<T>(result: io::Result<T>) -> Poll<io::Result<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Poll::Pending,
        other => Poll::Ready(other),
    }
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, _: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        let room = buffer.remaining().min(MAX_READ_BYTES);
        let read = self.0.read(buffer.initialize_unfilled_to(room));
        attempt(read.map(|count| buffer.advance(count)))
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, _: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        attempt(self.0.write(bytes))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
