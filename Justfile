# Run these as `./just RECIPE`. Each installs what it needs first (see .ci/setup).

set positional-arguments

home := env_var("HOME")
target := absolute_path(env_var_or_default("CARGO_TARGET_DIR", "target"))
tools := env_var_or_default("XDG_CACHE_HOME", home / ".cache") / "witmoot-tools"

export CARGO_TARGET_DIR := target
export PATH := tools / "node/bin:" + tools / "python/bin:" + tools / "prometheus/bin:" + tools / "cargo-deny/bin:" + env_var("PATH") + ":" + env_var_or_default("CARGO_HOME", home / ".cargo") / "bin"

# The host is only ever built in release, so that wasmtime compiles once.
host := "--release --locked"
guests := "--locked --workspace --manifest-path plugins/Cargo.toml --target-dir " + quote(target / "guests")
wasm := "--release --target wasm32-wasip2"

# host/cli/build builds these: the engines, and each plugin that has a folder in wit/.
built_in := "--exclude witmoot-engine --exclude witmoot-plugin-engine" + `cd wit; for name in *; do [ ! -d "../plugins/$name" ] || printf ' --exclude %s' "$name"; done`

# How host/cli/build has Debian's clang compile QuickJS.
debian_clang := "RQUICKJS_SYS_NO_WASI_SDK=1 CC_wasm32_wasip2=clang-19 AR_wasm32_wasip2=llvm-ar-19 CFLAGS_wasm32_wasip2='-isystem /usr/include/wasm32-wasi'"

_list:
    @{{ quote(just_executable()) }} --list --unsorted

# Build target/release/witmoot
build: (_setup "build")
    cargo build {{ host }}

# Fill a project with something for every view of the console, and serve it
demo *options: build
    node examples/demo/main.mjs {{ quote(target / "release/witmoot") }} {{ quote(target / "demo") }} "$@"

# Pack the binary, its completions and its man pages into target/dist
dist: build (_setup "dist")
    rm -rf {{ quote(target / "dist") }}
    node release/pack.js {{ quote(target / "release/witmoot") }} {{ quote(target / "dist") }}

# Build the example plugin and the tests' components
guests: (_setup "build")
    cargo build {{ guests }} {{ wasm }} {{ built_in }}

# Run every test
test: guests (_setup "node") (_setup "test")
    cargo test {{ host }}
    node --test --test-concurrency=1 --test-reporter=spec tests/mcp/*.test.js tests/console/*.test.js tests/faults/*.test.js

# Run MCP's conformance suite against the server, for both current revisions
conformance: build (_setup "conformance")
    PATH={{ quote(tools / "node22/bin") }}:"$PATH" node --test --test-reporter=spec tests/conformance/conformance.test.js

# Run the fault tests at full size: 200 kills, 100,000 runs
faults: build (_setup "test")
    FAULTS=full node --test --test-concurrency=1 --test-reporter=spec tests/faults/*.test.js

# Fuzz the parsers, all at once: [SECONDS] [TARGET...]
fuzz *arguments: (_setup "fuzz")
    node fuzz/run.js "$@"

# Unpack the archive, and use it where the sources cannot be seen
test-dist: dist (_setup "test")
    release/prove {{ quote(target / "dist") }}/*.tar.gz

# The same after `cargo install --git` of the last commit, which builds all of Witmoot's own code again
test-install: (_setup "build") (_setup "test")
    release/prove --git

# Keep what this build makes, for every later version to open
fixtures name: build guests
    node tests/compatibility/make.js "$1"

# Hold a streamed chat and a meeting with a small real model on llama.cpp
test-llama: build (_setup "node") (_setup "llama")
    PATH="$PATH":{{ quote(tools / "llama/bin") }} node --test --test-reporter=spec tests/llama/agents.test.js

# Check formatting, lints, JavaScript's types, and the libraries' licences and sources
lint: build (_setup "lint") (_setup "node") (_setup "deny")
    cargo deny --frozen --workspace check --config deny.toml licenses sources
    cargo deny --frozen --workspace --manifest-path plugins/Cargo.toml check --config deny.toml licenses sources
    cargo fmt --all --check
    cargo fmt --all --check --manifest-path plugins/Cargo.toml
    cargo fmt --check --manifest-path fuzz/Cargo.toml
    node_modules/.bin/prettier --check --log-level warn .
    node_modules/.bin/eslint --max-warnings 0
    node_modules/.bin/tsc
    WITMOOT_HOME={{ quote(target / "no-home") }} {{ quote(target / "release/witmoot") }} search --types > host/console/operations.d.ts
    node_modules/.bin/tsc --project host/console
    if [ -z "${WASI_SDK:-}" ] && command -v clang-19 >/dev/null; then export {{ debian_clang }}; fi; \
    cargo clippy {{ guests }} {{ wasm }} --all-targets -- -D warnings
    cargo clippy {{ host }} --all-targets -- -D warnings
    cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir {{ quote(target / "fuzz") }} -- -D warnings

# Format the code, and fix what ESLint can
fmt: (_setup "lint") (_setup "node")
    cargo fmt --all
    cargo fmt --all --manifest-path plugins/Cargo.toml
    cargo fmt --manifest-path fuzz/Cargo.toml
    node_modules/.bin/prettier --write --log-level warn .
    node_modules/.bin/eslint --fix

# Measure the speed targets: all of them, or those named
bench *names: guests (_setup "node") (_setup "test")
    cargo build {{ host }} --bins --examples
    node tests/bench/main.js "$@"

_setup what:
    @.ci/setup {{ what }}
