//! Compiles JavaScript plugins and scripts to components.
