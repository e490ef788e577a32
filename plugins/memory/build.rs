fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_FAMILY").as_deref() != Ok("wasm") {
        return;
    }
    // Each call starts with a fresh memory. This stack holds JSON as deep as the parser allows, and
    // this heap a page of results, without the system calls that growing takes.
    for argument in ["-zstack-size=131072", "--initial-heap=524288"] {
        println!("cargo::rustc-link-arg-cdylib={argument}");
    }
}
