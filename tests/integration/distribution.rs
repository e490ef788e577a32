//! Publishing, fetching and finding packages.
