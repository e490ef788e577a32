//! Standard input and output, without a hand-off between threads wherever the system allows.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixStream;

use tokio::io::{AsyncRead, AsyncWrite};

pub(super) type Input = Box<dyn AsyncRead + Send + Unpin>;
pub(super) type Output = Box<dyn AsyncWrite + Send + Unpin>;

pub(super) struct Streams {
    pub input: Input,
    pub output: Output,
    /// The end of a file, unlike that of a pipe, does not mean that the client has gone.
    pub input_is_file: bool,
}

impl Streams {
    pub(super) fn open() -> io::Result<Self> {
        let (stdin, stdout) = (duplicate(io::stdin().as_fd())?, duplicate(io::stdout().as_fd())?);
        let (stdin_type, stdout_type) = (stdin.metadata()?.file_type(), stdout.metadata()?.file_type());
        // Node gives its children sockets, which rmcp would read and write on blocking threads.
        if stdin_type.is_socket() && stdout_type.is_socket() {
            return Ok(Self {
                input: Box::new(socket(stdin)?),
                output: Box::new(socket(stdout)?),
                input_is_file: false,
            });
        }
        let (input, output) = rmcp::transport::stdio_pipes();
        Ok(Self { input: Box::new(input), output: Box::new(output), input_is_file: stdin_type.is_file() })
    }
}

fn duplicate(descriptor: BorrowedFd<'_>) -> io::Result<File> {
    Ok(descriptor.try_clone_to_owned()?.into())
}

fn socket(file: File) -> io::Result<tokio::net::UnixStream> {
    let socket = UnixStream::from(std::os::fd::OwnedFd::from(file));
    socket.set_nonblocking(true)?;
    tokio::net::UnixStream::from_std(socket)
}
