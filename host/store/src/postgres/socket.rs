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
/// Waking a thread costs more than a round trip on one machine. So while the server has lately been answering this
/// quickly, this much of a wait is spent looking rather than asleep. A distant server never causes that.
const BRIEF_WAIT: Duration = Duration::from_micros(300);
const WAITS_REMEMBERED: u8 = 4;
/// A thread that gives way on a crowded machine is back later than one that sleeps, so it stops looking for a while.
const LATE: Duration = Duration::from_millis(1);
const CROWDED_FOR: Duration = Duration::from_secs(1);

trait Stream: Read + Write + Source + Send {}

impl<T: Read + Write + Source + Send> Stream for T {}

pub(super) struct Socket(Box<dyn Stream>);

/// Tells when a socket has something new.
pub(super) struct Watch {
    poll: mio::Poll,
    events: Events,
    waits_since_brief: u8,
    crowded_until: Instant,
    /// This end's, for TCP.
    pub(super) port: Option<u16>,
}

impl Socket {
    /// `address` spares the host's name from being looked up.
    pub(super) fn open(host: &Host, address: Option<IpAddr>, port: u16, wait: Duration) -> io::Result<(Self, Watch)> {
        let tcp = |stream: mio::net::TcpStream| -> (_, Box<dyn Stream>) {
            (stream.local_addr().ok().map(|own| own.port()), Box::new(stream))
        };
        let (port, mut stream): (_, Box<dyn Stream>) = match (host, address) {
            (_, Some(address)) => tcp(first_to_answer([(address, port).into()].into_iter(), wait)?),
            (Host::Tcp(name), None) => tcp(first_to_answer((name.as_str(), port).to_socket_addrs()?, wait)?),
            #[cfg(unix)]
            (Host::Unix(folder), None) => {
                (None, Box::new(mio::net::UnixStream::connect(folder.join(format!(".s.PGSQL.{port}")))?))
            }
        };
        let poll = mio::Poll::new()?;
        poll.registry().register(&mut *stream, Token(0), Interest::READABLE | Interest::WRITABLE)?;
        Ok((
            Self(stream),
            Watch {
                poll,
                events: Events::with_capacity(1),
                waits_since_brief: WAITS_REMEMBERED,
                crowded_until: Instant::now(),
                port,
            },
        ))
    }
}

impl Watch {
    /// Returns false if nothing happened for all of that time.
    pub(super) fn wait(&mut self, patience: Duration) -> bool {
        let (began, is_near) = (Instant::now(), self.waits_since_brief < WAITS_REMEMBERED);
        loop {
            let left = patience.saturating_sub(began.elapsed());
            let is_looking = is_near && began >= self.crowded_until && began.elapsed() < BRIEF_WAIT;
            match self.poll.poll(&mut self.events, Some(if is_looking { Duration::ZERO } else { left })) {
                Ok(()) if !self.events.is_empty() => break,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Ok(()) if !left.is_zero() => self.give_way(),
                _ => return false,
            }
        }
        self.waits_since_brief =
            if began.elapsed() < BRIEF_WAIT { 0 } else { self.waits_since_brief.saturating_add(1) };
        true
    }

    fn give_way(&mut self) {
        let left_at = Instant::now();
        std::thread::yield_now();
        if left_at.elapsed() >= LATE {
            self.crowded_until = Instant::now() + CROWDED_FOR;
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
