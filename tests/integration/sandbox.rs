//! Files and commands at each sandbox level.
