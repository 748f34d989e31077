#!/usr/bin/env bash
# Installs what builds and checks a wheel in build/ unless it is there, and prints its interpreter.
# It takes conda-forge's packages if micromamba is at hand, and otherwise pip's.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

command -v micromamba >/dev/null || install_packages python3-dev python3-venv >&2
mkdir -p build
exec 9>build/wheel-tools.lock && flock 9 # The linter may ask for it at the same time.
packages="auditwheel mypy nanobind<3 numpy patchelf scikit-build-core wheel"
install_python_environment "the wheel's tools" "$PWD/build/wheel-tools" "python=3.11 pip $packages" "$packages"
