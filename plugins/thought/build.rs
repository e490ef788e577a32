fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // Every call gets a fresh memory, and the default stack alone would be 1 MiB of it. Nothing here
        // recurses on its input.
        println!("cargo::rustc-link-arg-cdylib=-zstack-size=65536");
        // Growing the memory takes system calls, while heap that is never touched costs nothing.
        println!("cargo::rustc-link-arg-cdylib=--initial-heap=524288");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
