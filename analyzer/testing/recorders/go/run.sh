#!/bin/sh
# `go test -exec` runs each package's tests through this, so that each has a profile and a log of its own.
out=$(mktemp -d "$(dirname "$0")/package.XXXXXX") || exit
pwd -P >"$out/folder"
exec "$@" -test.coverprofile="$out/profile" -test.testlogfile="$out/log"
