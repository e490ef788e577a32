//! From `plugin new` to a package.
