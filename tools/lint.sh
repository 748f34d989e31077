#!/usr/bin/env bash
# Usage: tools/lint.sh [--quick]
# Checks all C++, Python and shell. --quick leaves out clang-tidy, which takes minutes. ruff and mypy come from the
# PATH, or are installed in build/.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

install_python_linters() {
  local prefix=$PWD/build/linters
  PATH=$PATH:$prefix/bin
  command -v ruff >/dev/null && command -v mypy >/dev/null && return
  if command -v micromamba >/dev/null; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge python=3.11 ruff mypy
  else
    install_packages python3-venv
    python3 -m venv "$prefix"
    "$prefix/bin/python" -m pip install --quiet ruff mypy
  fi
}

# install_tidy: prints the command. conda-forge's release skips the system's headers, and takes half the time of Debian's.
install_tidy() {
  local prefix=$PWD/build/clang-tidy
  if ! command -v micromamba >/dev/null; then
    install_packages clang-tidy >&2
    echo clang-tidy
    return
  fi
  [[ -x $prefix/bin/clang-tidy ]] ||
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge clang-tools=22 clang-22 >&2
  echo "$prefix/bin/clang-tidy"
}

# It reads the translation units of the sanitize preset: one for each layer and folder of tests, so that the system's
# headers are parsed a few dozen times, not hundreds. Sources that no target builds are given their flags here.
tidy() {
  install_packages clang libonnx-dev "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  cmake --preset sanitize --log-level=WARNING >/dev/null
  cmake --build --preset sanitize --target gm_onnx # For Protobuf's generated header.
  # Warnings are the business of the compilers.
  local run
  run=("$(install_tidy)" --quiet --extra-arg=-w "--header-filter=^$PWD/(docs|include|src|tests|tools)/")
  sed -nE 's/^ *"file": "(.*)",?$/\1/p' build-sanitize/compile_commands.json |
    grep -E "/Unity/|^$PWD/(src|tests|tools)/" | sort -u |
    xargs -d '\n' -n 1 -P "$JOBS" "${run[@]}" -p build-sanitize
  files 'docs/*.cpp' 'tests/packaging/*.cpp' |
    xargs -0 -P "$JOBS" -I {} "${run[@]}" {} -- -std=c++20 "-I$PWD/include" -DONNX_ML -DONNX_NAMESPACE=onnx
  local headers bindings=$PWD/build-sanitize/bindings.cpp
  mapfile -t headers < <("$(tools/install-wheel-tools.sh)" -c \
    'import nanobind, sysconfig; print(nanobind.include_dir(), sysconfig.get_path("include"), sep="\n")')
  printf '#include "%s"\n' "$PWD"/tools/python/native/*.cpp >"$bindings"
  "${run[@]}" "$bindings" -- -std=c++20 "-I$PWD/include" "-I$PWD/tools" "${headers[@]/#/-isystem}"
}

install_packages git clang-format shellcheck
install_python_linters
files '*.h' '*.cpp' | xargs -0 clang-format --dry-run --Werror
files '*.sh' .ci/run | xargs -0 shellcheck --external-sources
ruff check --quiet
files '*.py' ':!tests/' | xargs -0 mypy --no-error-summary
if [[ ${1:-} != --quick ]]; then tidy; fi
