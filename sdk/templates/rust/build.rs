// Every call gets a fresh memory, so its layout decides how quickly a call starts.
fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        // A quarter of the default. Raise it if deep recursion crashes the plugin.
        println!("cargo::rustc-link-arg-cdylib=-zstack-size=262144");
        // Heap that is never touched is free, and growing the memory is not.
        println!("cargo::rustc-link-arg-cdylib=--initial-heap=524288");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
