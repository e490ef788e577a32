//! Finds what building for WebAssembly needs, or says what is missing.

use std::env;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

/// Where Debian and Ubuntu put the headers of `wasi-libc`.
const WASI_HEADERS: &str = "/usr/include/wasm32-wasi";

pub(crate) const NO_C_COMPILER: &str = "the built-in components did not build, and no C compiler for WebAssembly was \
    found, which QuickJS needs. On Debian or Ubuntu run `apt-get install clang-19 llvm-19 wasi-libc \
    libclang-rt-19-dev-wasm32`; elsewhere set WASI_SDK to an unpacked wasi-sdk. `./just build` does this for you";

pub(crate) fn check_target(target: &str) -> Result<()> {
    let printed = Command::new(env::var("RUSTC")?).args(["--print", "target-libdir", "--target", target]).output()?;
    let installed = Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir();
    ensure!(installed, "Rust's {target} target is missing; run `rustup target add {target}`, or `./just build`");
    Ok(())
}

/// The variables that make rquickjs use `WASI_SDK`, or else the installed clang. With neither it
/// tries to download wasi-sdk.
pub(crate) fn c_compiler() -> Option<Vec<(&'static str, String)>> {
    println!("cargo::rerun-if-env-changed=WASI_SDK");
    if env::var_os("WASI_SDK").is_some_and(|sdk| !sdk.is_empty()) {
        return Some(Vec::new());
    }
    let runs = |program: &str| Command::new(program).arg("--version").output().is_ok_and(|ran| ran.status.success());
    let tools = |suffix: &str| (format!("clang{suffix}"), format!("llvm-ar{suffix}"));
    let (clang, archiver) =
        ["-19", ""].map(tools).into_iter().find(|(clang, archiver)| runs(clang) && runs(archiver))?;
    Path::new(WASI_HEADERS).is_dir().then(|| {
        vec![
            ("RQUICKJS_SYS_NO_WASI_SDK", "1".into()),
            ("CC_wasm32_wasip2", clang),
            ("AR_wasm32_wasip2", archiver),
            ("CFLAGS_wasm32_wasip2", format!("-isystem {WASI_HEADERS}")),
        ]
    })
}
