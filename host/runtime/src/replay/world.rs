//! The clocks and the randomness of a script that is recorded or replayed.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use rand::TryRng;
use sha2::{Digest, Sha256};
use wasmtime_wasi::{HostMonotonicClock, HostWallClock, WasiCtxBuilder};

use super::Clock;
use crate::run::Run;

pub(super) type Seed = [u8; 32];

const SECURE: &str = "secure";

/// Leaves WASI's own in place if the run's tape is off.
pub(crate) fn furnish(wasi: &mut WasiCtxBuilder, run: &Arc<Run>, is_source: bool) {
    let Some(seed) = run.tape.seed() else { return };
    // A `Date` has no use for more, and a loop that watches it then takes one event for each millisecond.
    let wall_step = if is_source { 1_000 } else { 1 };
    let watch = || Watch { run: run.clone(), began: Instant::now(), wall_step };
    let (high, low) = Stream::new(seed, "hashes").pair();
    wasi.wall_clock(watch()).monotonic_clock(watch());
    let secure = if is_source { Stream::after_engine_seed(seed).1 } else { Stream::new(seed, SECURE) };
    wasi.secure_random(secure).insecure_random(Stream::new(seed, "insecure"));
    wasi.insecure_random_seed(u128::from(high) << 64 | u128::from(low));
}

struct Watch {
    run: Arc<Run>,
    began: Instant,
    /// In microseconds.
    wall_step: u64,
}

impl Watch {
    fn read(&self, clock: Clock, really: impl FnOnce() -> u64) -> u64 {
        let tape = &self.run.tape;
        tape.play(&self.run, |player| player.read_clock(clock)).unwrap_or_else(|| {
            let micros = really();
            tape.record(|recorder| recorder.add_reading(clock, micros));
            micros
        })
    }
}

impl HostWallClock for Watch {
    fn resolution(&self) -> Duration {
        Duration::from_micros(self.wall_step)
    }

    fn now(&self) -> Duration {
        let really = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
        Duration::from_micros(self.read(Clock::Wall, || really() / self.wall_step * self.wall_step))
    }
}

impl HostMonotonicClock for Watch {
    fn resolution(&self) -> u64 {
        1_000
    }

    fn now(&self) -> u64 {
        self.read(Clock::Monotonic, || self.began.elapsed().as_micros() as u64).saturating_mul(1_000)
    }
}

/// SHA-256 of the seed, a purpose and a counter. `rand`'s generators may change between its versions, and recordings may not.
pub(super) struct Stream {
    seed: Seed,
    purpose: &'static str,
    block: [u8; 32],
    bytes_given: u64,
}

impl Stream {
    fn new(seed: Seed, purpose: &'static str) -> Self {
        Self { seed, purpose, block: [0; 32], bytes_given: 0 }
    }

    /// A compiled script seeds `Math.random` with its first secure bytes. Source is given the same, so that either can
    /// be replayed against the other's recording.
    pub(super) fn after_engine_seed(seed: Seed) -> (u64, Self) {
        let mut stream = Self::new(seed, SECURE);
        (u64::from_le_bytes(stream.bytes()), stream)
    }

    fn pair(mut self) -> (u64, u64) {
        (u64::from_le_bytes(self.bytes()), u64::from_le_bytes(self.bytes()))
    }

    fn bytes<const N: usize>(&mut self) -> [u8; N] {
        std::array::from_fn(|_| self.byte())
    }

    fn byte(&mut self) -> u8 {
        let place = (self.bytes_given % 32) as usize;
        if place == 0 {
            let hash = Sha256::new().chain_update(self.seed).chain_update(self.purpose);
            self.block = hash.chain_update(self.bytes_given.to_le_bytes()).finalize().into();
        }
        self.bytes_given += 1;
        self.block[place]
    }
}

impl TryRng for Stream {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        Ok(u32::from_le_bytes(self.bytes()))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        Ok(u64::from_le_bytes(self.bytes()))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        bytes.fill_with(|| self.byte());
        Ok(())
    }
}
