#!/usr/bin/env bash
# Usage: tools/fuzz.sh [SECONDS [NAME...]]
# Runs tests/fuzz/NAME_fuzzer.cpp, by default each for 300 seconds, under both sanitizers. An input that fails lands in
# tests/fuzz/findings/NAME, where the tests replay it from then on.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

seconds=${1:-300}
names=("${@:2}")
if ((${#names[@]} == 0)); then
  for source in tests/fuzz/*_fuzzer.cpp; do names+=("$(basename "$source" _fuzzer.cpp)"); done
fi

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
install_clang
cmake --preset fuzz --log-level=WARNING
cmake --build build-fuzz --parallel "$JOBS" --target "${names[@]/%/_fuzzer}"

# With libFuzzer's entropic schedule, and a long stack for each allocation, most of the time goes to their bookkeeping.
export ASAN_OPTIONS=${ASAN_OPTIONS:-malloc_context_size=2}
flags=(-entropic=0 -max_total_time="$seconds" -timeout=25 -malloc_limit_mb=1024 -max_len=65536 -print_final_stats=1
  -verbosity=0)

failed=()
for name in "${names[@]}"; do
  corpus=build-fuzz/corpus/$name
  findings=tests/fuzz/findings/$name
  mkdir -p "$corpus" "$findings" # libFuzzer adds to its first folder only.
  seeds=("$findings" tests/fixtures docs/examples)
  if [[ -d tests/fuzz/seeds/$name ]]; then seeds+=("tests/fuzz/seeds/$name"); fi
  "build-fuzz/tests/${name}_fuzzer" "${flags[@]}" -artifact_prefix="$findings/" "$corpus" "${seeds[@]}" ||
    failed+=("$name")
  rmdir --ignore-fail-on-non-empty --parents "$findings"
done
((${#failed[@]} == 0)) || fail "new findings for: ${failed[*]}"
