//! Signatures, publishers and upgrades.
