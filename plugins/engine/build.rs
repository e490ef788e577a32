//! Sizes the stack in linear memory.

/// The most that the `stack` limit can be.
const MAX_STACK_BYTES: u32 = 8 << 20;

/// Room below QuickJS's limit, for native functions and for the frame that it is about to refuse.
const MARGIN_BYTES: u32 = 1 << 20;

fn main() {
    // The plugin engine shares this script, so the path is one that is right from both folders.
    println!("cargo::rerun-if-changed=../engine/build.rs");
    println!("cargo::rustc-env=MAX_STACK_BYTES={MAX_STACK_BYTES}");
    // Rust puts the stack first in memory, so an overrun leaves the memory and traps.
    println!("cargo::rustc-link-arg-cdylib=-zstack-size={}", MAX_STACK_BYTES + MARGIN_BYTES);
}
