#!/usr/bin/env bash
# Usage: tools/bench.sh [PYTHON [FOLDER [GROUP...]]]
# Runs the benchmarks beside their peers, and prints the table of docs/benchmarks.md. PYTHON has torch, torchvision,
# transformers, onnxruntime, onnxscript and onnxslim; by default one is installed in build/. FOLDER keeps the models
# between runs, and needs 15 GB. A GROUP of tests/bench/run.py runs only those rows.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}" mlir-19-tools time >&2
configure_release -DGRAPHMATCH_TESTS=ON >&2
cmake --build build --parallel "$JOBS" --target gm benchmarks >&2
wheel=$(tools/build-wheel.sh)
"$(tools/install-wheel-tools.sh)" -m pip install --quiet --no-deps --no-index --force-reinstall "$wheel" >&2
python=${1:-$(tools/install-torch.sh 2.13 transformers onnxscript onnxslim)}
python3 -B tests/bench/run.py build "$python" "${2:-build/models}" "$(tools/install-tensorflow.sh)" "${@:3}"
