fn main() {
    // Every call gets a fresh memory, and the default stack alone would be 1 MiB of it. Nothing here
    // recurses on its input.
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family == "wasm") {
        println!("cargo::rustc-link-arg-cdylib=-zstack-size=65536");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
