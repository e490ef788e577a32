//! Every limit on a guest: its default, its setting, and the error that names it.

use std::ops::RangeInclusive;
use std::time::Duration;

use bytesize::ByteSize;

use crate::Failure;
use crate::failure::code;

const KIB: usize = 1 << 10;
const MIB: usize = 1 << 20;
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Sizes are in bytes.
#[derive(Clone, Debug)]
pub struct Limits {
    /// For a run. Clients give up on a call at 60 s.
    pub time: Duration,
    /// For one transaction, during which nobody else writes.
    pub write_time: Duration,
    /// For a job, in place of `time`.
    pub job_time: Duration,
    /// For each instance.
    pub memory: usize,
    /// For recursion.
    pub stack: usize,
    /// Operations and side effects in a run, nested ones included.
    pub calls: usize,
    /// Operations that call operations.
    pub call_depth: usize,
    /// What a run may log before it is stopped.
    pub logs: usize,
    /// A script's source, and one call's arguments.
    pub input: usize,
    /// What one call or script returns, and one HTTP response.
    pub output: usize,
    /// The characters of a result, and of logs, that a reply shows. Clients refuse much more.
    pub result: usize,
    /// A compiled script. Zero turns compiled scripts off.
    pub component: usize,
    /// What a run's plugins write to files.
    pub file_writes: usize,
    /// Runs under way at once.
    pub runs: usize,
    /// How long a caller waits for room.
    pub queue: Duration,
    /// How long a server that is shutting down lets its runs go on.
    pub drain: Duration,
}

/// A limit that was reached.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Limit {
    Time,
    WriteTime,
    Memory,
    Stack,
    Calls,
    CallDepth,
    Logs,
    Input,
    Output,
    Component,
    FileWrites,
    Runs,
}

impl Limit {
    /// Those that stop a guest which is running.
    pub(crate) const THAT_KILL: [Self; 7] =
        [Self::Time, Self::WriteTime, Self::Memory, Self::Stack, Self::Calls, Self::Logs, Self::Output];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::WriteTime => "write-time",
            Self::Memory => "memory",
            Self::Stack => "stack",
            Self::Calls => "calls",
            Self::CallDepth => "call-depth",
            Self::Logs => "logs",
            Self::Input => "input",
            Self::Output => "output",
            Self::Component => "component",
            Self::FileWrites => "file-writes",
            Self::Runs => "runs",
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(30),
            write_time: Duration::from_secs(5),
            job_time: Duration::from_secs(60 * 60),
            memory: 256 * MIB,
            stack: 6 * MIB,
            calls: 50_000,
            call_depth: 16,
            logs: MIB,
            input: 4 * MIB,
            output: 32 * MIB,
            result: 24_000,
            component: 8 * MIB,
            file_writes: 512 * MIB,
            runs: 64,
            queue: Duration::from_secs(10),
            drain: Duration::from_secs(30),
        }
    }
}

impl Limits {
    const NAMES: [&str; 16] = [
        "time",
        "write-time",
        "job-time",
        "memory",
        "stack",
        "calls",
        "call-depth",
        "logs",
        "input",
        "output",
        "result",
        "component",
        "file-writes",
        "runs",
        "queue",
        "drain",
    ];

    /// Sets one limit from its text, such as `2s`, `64 MiB` or `100`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let value = value.trim();
        let some_time = Duration::from_millis(1)..=DAY;
        let name = &*name.to_lowercase().replace('_', "-");
        let set = match name {
            "time" => duration(value, some_time).map(|time| self.time = time),
            "write-time" => duration(value, some_time).map(|time| self.write_time = time),
            "job-time" => duration(value, some_time).map(|time| self.job_time = time),
            "queue" => duration(value, Duration::ZERO..=DAY).map(|time| self.queue = time),
            "drain" => duration(value, Duration::ZERO..=DAY).map(|time| self.drain = time),
            "memory" => size(value, 16 * MIB..=4095 * MIB).map(|bytes| self.memory = bytes),
            "stack" => size(value, 64 * KIB..=8 * MIB).map(|bytes| self.stack = bytes),
            "logs" => size(value, 1..=1024 * MIB).map(|bytes| self.logs = bytes),
            "input" => size(value, 1..=256 * MIB).map(|bytes| self.input = bytes),
            "output" => size(value, 1..=256 * MIB).map(|bytes| self.output = bytes),
            "component" => size(value, 0..=128 * MIB).map(|bytes| self.component = bytes),
            "file-writes" => size(value, 0..=usize::MAX >> 16).map(|bytes| self.file_writes = bytes),
            "calls" => count(value, 0..=1_000_000_000).map(|count| self.calls = count),
            "call-depth" => count(value, 1..=64).map(|count| self.call_depth = count),
            "result" => count(value, 100..=100_000_000).map(|count| self.result = count),
            "runs" => count(value, 1..=1024).map(|count| self.runs = count),
            _ => return Err(format!("there is no limit {name:?}; the limits are {}", Self::NAMES.join(", "))),
        };
        set.map_err(|expected| format!("the `{name}` limit cannot be {value:?}; give {expected}"))
    }

    /// `subject` is what reached the limit: "the script", or an operation's name.
    pub(crate) fn exceeded(&self, limit: Limit, subject: &str) -> Failure {
        let (time, size) = (|time| humantime::format_duration(time).to_string(), show_size);
        let (what, advice) = match limit {
            Limit::Time => (format!("timed out after {}", time(self.time)), "do less in one run"),
            Limit::WriteTime => {
                (format!("timed out after {}, and was undone", time(self.write_time)), "split the work")
            }
            Limit::Memory => (format!("ran out of memory at {}", size(self.memory)), "hold less at once"),
            Limit::Stack => (format!("overflowed its stack of {}", size(self.stack)), "recurse less deeply"),
            Limit::Calls => (format!("made more than {} calls", self.calls), "do less in one run"),
            Limit::CallDepth => (format!("is nested more than {} calls deep", self.call_depth), "look for a cycle"),
            Limit::Logs => (format!("logged more than {}", size(self.logs)), "log less"),
            Limit::Input => (format!("is larger than {}", size(self.input)), "send it in parts"),
            Limit::Output => (format!("produced more than {}", size(self.output)), "ask for less at once"),
            Limit::Component if self.component == 0 => {
                ("is refused, as compiled scripts are turned off".into(), "send source code")
            }
            Limit::Component => (format!("is larger than {}", size(self.component)), "shrink it"),
            Limit::FileWrites => (format!("would write more than {} to files", size(self.file_writes)), "write less"),
            Limit::Runs => (format!("is busy: no sandbox came free within {}", time(self.queue)), "try again shortly"),
        };
        let code = if matches!(limit, Limit::Runs) { code::BUSY } else { code::LIMIT };
        let message = format!("{subject} {what} (the `{}` limit); {advice}, or have the limit raised", limit.name());
        Failure { limit: Some(limit), ..Failure::new(code, message) }
    }
}

fn show_size(bytes: usize) -> String {
    ByteSize(bytes as u64).display().iec().to_string().replace(".0 ", " ")
}

fn duration(text: &str, range: RangeInclusive<Duration>) -> Result<Duration, String> {
    let parsed = witmoot_catalog::parse_duration(text).ok().filter(|time| range.contains(time));
    parsed.ok_or_else(|| "a time with its unit, such as 500ms, 30s or 5min, of at most a day".into())
}

/// For a time in another section of the configuration.
pub(crate) fn time_from_text<'de, D: serde::Deserializer<'de>>(text: D) -> Result<Duration, D::Error> {
    let text: String = serde::Deserialize::deserialize(text)?;
    duration(&text, Duration::ZERO..=DAY).map_err(|expected| serde::de::Error::custom(format!("give {expected}")))
}

fn size(text: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let parsed = text.parse::<ByteSize>().ok().and_then(|size| usize::try_from(size.0).ok());
    let expected = || format!("a size from {} to {}", show_size(*range.start()), show_size(*range.end()));
    parsed.filter(|bytes| range.contains(bytes)).ok_or_else(expected)
}

fn count(text: &str, range: RangeInclusive<usize>) -> Result<usize, String> {
    let parsed = text.parse().ok().filter(|count| range.contains(count));
    parsed.ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
}
