//! Keeps the start and the end of a command's output, however much it prints.

use std::collections::VecDeque;

use tokio::io::{AsyncRead, AsyncReadExt};

use crate::capability::wit::command::Output;

/// As much as a pipe holds.
const READ_BYTES: usize = 64 << 10;

pub(super) struct Capture {
    most: usize,
    head: Vec<u8>,
    omitted: u64,
    tail: VecDeque<u8>,
}

impl Capture {
    pub(super) fn new(most: usize) -> Self {
        Self { most, head: Vec::new(), omitted: 0, tail: VecDeque::new() }
    }

    pub(super) async fn read(&mut self, stream: Option<impl AsyncRead + Unpin>) {
        let (Some(mut stream), mut buffer) = (stream, vec![0; READ_BYTES]) else { return };
        while let Ok(read @ 1..) = stream.read(&mut buffer).await {
            let (head, tail) = buffer[..read].split_at(read.min(self.most.div_ceil(2) - self.head.len()));
            self.head.extend(head);
            self.tail.extend(tail);
            let excess = self.tail.len().saturating_sub(self.most / 2);
            self.tail.drain(..excess);
            self.omitted += excess as u64;
        }
    }

    pub(super) fn finish(self) -> Output {
        Output { head: self.head, omitted: self.omitted, tail: self.tail.into() }
    }
}
