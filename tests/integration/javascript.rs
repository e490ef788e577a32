//! Plugins and scripts that are compiled from JavaScript.
