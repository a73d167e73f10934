#!/bin/bash
# usage: tests/fuzz/run.sh statement|dump SECONDS   (after building the target `fuzzers` with the preset `asan`)
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
fixtures=$root/tests/fixtures/check
corpus=$root/build/asan/corpus/$1
mkdir -p "$corpus"
if [ "$1" = dump ]; then
  cp "$fixtures"/{library,library.mysql,changes}.sql "$corpus"
else
  # The first byte of an input picks the engine.
  cat "$fixtures"/{statements,changes}.sql | awk -v to="$corpus" '{ f = to "/seed" NR; print NR % 5 $0 > f; close(f) }'
fi
exec "$root/build/asan/fuzz_$1" "$corpus" -max_total_time="$2" -max_len=4096 -timeout=10 -artifact_prefix="$root/build/asan/"
