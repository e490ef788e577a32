witmoot_sdk::plugin!(Trap);
struct Trap;

impl bindings::exports::test::trap::trap::Guest for Trap {
    fn spring() {
        std::process::abort()
    }
}
