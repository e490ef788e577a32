//! Standard input and output, without a hand-off between threads wherever the system allows.

use std::io;
#[cfg(unix)]
use std::{
    fs::File,
    io::{ErrorKind, Write},
    os::fd::{AsFd, BorrowedFd, OwnedFd},
    os::unix::{fs::FileTypeExt, net::UnixStream},
};

use rmcp::transport::StdioWriter;
use tokio::io::{AsyncRead, AsyncWriteExt};

pub(super) struct Streams {
    pub input: Input,
    pub output: Output,
    /// The end of a file, unlike that of a pipe, does not mean that the client has gone.
    pub input_is_file: bool,
}

pub(super) type Input = Box<dyn AsyncRead + Send + Unpin>;

pub(super) enum Output {
    #[cfg(unix)]
    Socket(UnixStream),
    Other(StdioWriter),
}

impl Streams {
    #[cfg(unix)]
    pub(super) fn open() -> io::Result<Self> {
        let (stdin, stdout) = (duplicate(io::stdin().as_fd())?, duplicate(io::stdout().as_fd())?);
        let (stdin_type, stdout_type) = (stdin.metadata()?.file_type(), stdout.metadata()?.file_type());
        // Node gives its children sockets, which rmcp would read and write on blocking threads.
        if stdin_type.is_socket() && stdout_type.is_socket() {
            let input = Box::new(tokio::net::UnixStream::from_std(non_blocking_socket(stdin)?)?);
            return Ok(Self { input, output: Output::Socket(non_blocking_socket(stdout)?), input_is_file: false });
        }
        Ok(Self::plain(stdin_type.is_file()))
    }

    #[cfg(windows)]
    pub(super) fn open() -> io::Result<Self> {
        // A handle's metadata does not tell a file from a pipe, so the end of either means that the client has gone.
        Ok(Self::plain(false))
    }

    fn plain(input_is_file: bool) -> Self {
        let (input, output) = rmcp::transport::stdio_pipes();
        Self { input: Box::new(input), output: Output::Other(output), input_is_file }
    }
}

impl Output {
    pub(super) async fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self {
            #[cfg(unix)]
            Self::Socket(socket) => {
                let written = match socket.write(bytes) {
                    Err(error) if error.kind() == ErrorKind::WouldBlock => 0,
                    outcome => outcome?,
                };
                // Tokio watches the socket only while it is full: otherwise each read by the client wakes this thread.
                if written < bytes.len() {
                    tokio::net::UnixStream::from_std(socket.try_clone()?)?.write_all(&bytes[written..]).await?;
                }
                Ok(())
            }
            Self::Other(writer) => {
                writer.write_all(bytes).await?;
                writer.flush().await
            }
        }
    }
}

#[cfg(unix)]
fn duplicate(descriptor: BorrowedFd<'_>) -> io::Result<File> {
    Ok(descriptor.try_clone_to_owned()?.into())
}

#[cfg(unix)]
fn non_blocking_socket(file: File) -> io::Result<UnixStream> {
    let socket = UnixStream::from(OwnedFd::from(file));
    socket.set_nonblocking(true)?;
    Ok(socket)
}
