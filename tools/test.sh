#!/usr/bin/env bash
caller=$PWD # A relative INTERPRETER starts here, and common.sh moves away.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

usage() {
  cat <<'END'
Usage: tools/test.sh [--interop] [--tensorflow] [--torch RELEASE]... [--python INTERPRETER]... [-DSETTING=VALUE]...

Installs what is missing, builds in build/ and runs the tests. These options add the interop tests, which run written
models in the real runtimes:

  --interop             with PyTorch 2.13, ONNX Runtime, TensorFlow and OpenCV, which it installs in build/
  --tensorflow          with TensorFlow and OpenCV alone, for TFLite, TensorFlow and Caffe
  --torch RELEASE       with a release of PyTorch that it installs, such as 2.7
  --python INTERPRETER  with an interpreter that has torch, and if possible onnx and onnxruntime
END
}

releases=()
interpreters=()
settings=()
tensorflow=false
while (($#)); do
  case $1 in
    --interop)
      releases+=(2.13)
      tensorflow=true
      ;;
    --tensorflow) tensorflow=true ;;
    --torch)
      releases+=("${2:?needs a release}")
      shift
      ;;
    --python)
      found=$(cd "$caller" && realpath --no-symlinks "$(command -v "${2:?needs an interpreter}")" 2>/dev/null) ||
        fail "cannot find the interpreter ${2:-}"
      "$found" -c 'import torch' || fail "$2 has no PyTorch"
      interpreters+=("$found")
      shift
      ;;
    -D*) settings+=("$1") ;;
    -h | --help) usage && exit ;;
    *) usage >&2 && exit 2 ;;
  esac
  shift
done

if { ((${#releases[@]})) || $tensorflow; } && ! command -v micromamba >/dev/null; then TEST_PACKAGES+=(python3-venv); fi
install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"

# The runtimes download while the compiler works.
{
  for release in "${releases[@]}"; do tools/install-torch.sh "$release"; done
  if $tensorflow; then tools/install-tensorflow.sh; fi
} >/dev/null &
downloads=$!
trap 'kill "$downloads" 2>/dev/null || true' EXIT

configure_release -DGRAPHMATCH_TESTS=ON "${settings[@]}"
cmake --build build --parallel "$JOBS"
ctest --test-dir build --parallel "$JOBS" --output-on-failure

wait "$downloads"
trap - EXIT
for release in "${releases[@]}"; do interpreters+=("$(tools/install-torch.sh "$release")"); done
for python in "${interpreters[@]}"; do
  cmake --build build --parallel "$JOBS" --target interop_tools
  echo "Interop tests with $python"
  GM_BUILD=$PWD/build "$python" -B -m unittest discover --start-directory tests/interop
done
if $tensorflow; then
  python=$(tools/install-tensorflow.sh)
  for framework in tflite tensorflow caffe; do
    echo "Interop tests of $framework"
    GM_BUILD=$PWD/build "$python" -B -m unittest discover --start-directory "tests/interop/$framework"
  done
fi
