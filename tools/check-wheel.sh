#!/usr/bin/env bash
# Usage: tools/check-wheel.sh [PYTHON]
# Builds the wheel, installs it outside the checkout, and runs the main job and tests/python there. PYTHON is a 3.11
# with PyTorch, onnx and ONNX Runtime; by default one is installed in build/.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

checkout=$PWD
wheel=$(tools/build-wheel.sh)
tools=$(tools/install-wheel-tools.sh)
frameworks=${1:-$(tools/install-torch.sh 2.13)}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# A virtual environment cannot inherit from another, so a .pth file names the frameworks' packages.
"$frameworks" -m venv --without-pip "$scratch/env"
python=$scratch/env/bin/python
site='import sysconfig; print(sysconfig.get_path("purelib"))'
packages=$("$python" -c "$site")
"$tools" -m pip --python "$python" install --quiet --no-deps --no-index "$wheel"
"$frameworks" -c "$site" >"$packages/frameworks.pth"

# A manylinux wheel may count on zlib.
check_self_contained "$packages"/graphmatch/_native*.so "$scratch" libz

# A licence is named after its Debian package, which starts as the library does: libabsl20220623 for libabsl_base.
for library in "$packages"/graphmatch.libs/*; do
  name=$(basename "$library")
  compgen -G "$packages/graphmatch-*.dist-info/licenses/${name%%[-_.]*}*" >/dev/null ||
    fail "the wheel lacks the licence of $name"
done

cd "$scratch"
env/bin/gm rewrite "$checkout/docs/examples/model.pt2" --rules all --verify -o fused.pt2
env/bin/gm diff "$checkout/docs/examples/model.pt2" fused.pt2 --run
GM_BUILD=$checkout/build "$python" -B -m unittest discover --start-directory "$checkout/tests/python"

# With NumPy's own types, which tools/lint.sh goes without.
"$tools" -m mypy --config-file "$checkout/.mypy.ini" --no-error-summary "$checkout/tools/python/graphmatch"
