#!/bin/sh
# Runs a recipe of the Justfile, first installing `just` if it is missing. Try ./just demo.
set -eu
cd "$(dirname "$0")"
just=$(.ci/setup just)
exec "$just" "$@"
