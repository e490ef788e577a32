//! The debug log of MCP's messages. No log level turns it on, as it holds what callers send.

use tracing::Level;

pub(crate) const TARGET: &str = "wire";

/// Of one message.
pub const MAX_LOGGED_BYTES: usize = 64 << 10;

#[derive(Clone, Copy)]
pub enum Direction {
    In,
    Out,
}

pub fn is_on() -> bool {
    tracing::event_enabled!(target: TARGET, Level::DEBUG)
}

/// Logs one message of `bytes` bytes, which begins with `start`. `via` says how it travelled.
pub fn log(direction: Direction, via: &str, start: &[u8], bytes: usize) {
    let direction = match direction {
        Direction::In => "in",
        Direction::Out => "out",
    };
    tracing::debug!(target: TARGET, direction, via, bytes, "{}", one_line(start));
}

/// A client's bytes can neither steer a terminal nor forge a line of the log.
fn one_line(message: &[u8]) -> String {
    let text = String::from_utf8_lossy(&message[..message.len().min(MAX_LOGGED_BYTES)]);
    text.trim().replace(char::is_control, " ")
}
