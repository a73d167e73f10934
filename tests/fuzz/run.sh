#!/bin/bash
# usage: tests/fuzz/run.sh statement|dump|reply|login SECONDS   (after building `fuzzers` with the preset `asan`)
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
fixtures=$root/tests/fixtures
corpus=$root/build/asan/corpus/$1
mkdir -p "$corpus"
one_seed_a_line() { split --lines=1 --suffix-length=4 - "$corpus/seed"; }
case $1 in
  # The first byte of an input picks the engine.
  statement) awk '{ print NR % 5 $0 }' "$fixtures"/check/{statements,changes}.sql | one_seed_a_line ;;
  dump) cp "$fixtures"/check/{library,library.mysql,changes}.sql "$corpus" ;;
  reply) sed 's/^/data: /' "$fixtures/model_replies.jsonl" | one_seed_a_line ;;
  login)
    echo 'mysql://app:a%40b@[::1]:3306/shop?ssl-mode=required&ssh=me@jump' >"$corpus/url"
    printf '[client]\nhost = db # ours\npassword = "a\\tb"\n' >"$corpus/options"
    ;;
esac
exec "$root/build/asan/fuzz_$1" "$corpus" -max_total_time="$2" -max_len=4096 -timeout=10 -artifact_prefix="$root/build/asan/"
