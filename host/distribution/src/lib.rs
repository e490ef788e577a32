//! Fetching, publishing and finding plugin packages.
