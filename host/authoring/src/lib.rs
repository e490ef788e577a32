//! New plugin projects, and building them.
