//! What the fuzzing programs share.

/// Stands in for `witmoot_sdk`: its own source where that needs no host, and an empty store.
mod sdk;

pub use sdk::*;

/// Makes the program's entry point. `FUZZ_TARGET` names the function to run, which takes the input's bytes.
#[macro_export]
macro_rules! targets {
    ($($name:ident => $target:expr),* $(,)?) => {
        static TARGET: std::sync::LazyLock<fn(&[u8])> = std::sync::LazyLock::new(|| {
            match std::env::var("FUZZ_TARGET").as_deref() {
                $(Ok(stringify!($name)) => $target,)*
                _ => panic!("set FUZZ_TARGET to one of: {}", stringify!($($name)*)),
            }
        });
        libfuzzer_sys::fuzz_target!(|bytes: &[u8]| TARGET(bytes));
    };
}

/// The input as `N` texts, cut at its first NULs. Those that it lacks are empty.
pub fn texts<const N: usize>(bytes: &[u8]) -> [String; N] {
    let mut parts = bytes.splitn(N, |byte| *byte == 0);
    std::array::from_fn(|_| String::from_utf8_lossy(parts.next().unwrap_or_default()).into())
}

/// A size of piece from 1 to 16, which changes with the input.
pub fn piece_size(bytes: &[u8]) -> usize {
    1 + bytes.iter().map(|byte| usize::from(*byte)).sum::<usize>() % 16
}
