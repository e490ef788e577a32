//! Fifty operations that each return their argument. The benchmarks install it under many names.

witmoot_sdk::plugin!(Wide);
struct Wide;

macro_rules! functions {
    ($($function:ident)*) => { $(fn $function(number: u32) -> u32 { number })* };
}

macro_rules! interfaces {
    ($($interface:ident)*) => { $(
        impl bindings::exports::test::wide::$interface::Guest for Wide {
            functions!(create get update delete search archive assign comment cancel download);
        }
    )* };
}

interfaces!(orders invoices tickets parcels articles);
