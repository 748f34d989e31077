#!/usr/bin/env bash
# Usage: tools/build-wheel.sh [PYTHON]
# Builds a wheel that needs none of the build's libraries in build/wheel, and prints its path. It links the objects of
# the release build in build/, so after tools/quickstart.sh only the bindings are compiled. The wheel is for the release
# of PYTHON, which has pip, scikit-build-core, nanobind, auditwheel, patchelf and wheel; by default one is installed in
# build/.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${BUILD_PACKAGES[@]}" >&2
python=${1:-$(tools/install-wheel-tools.sh)}
[[ -f build/build.ninja ]] || cmake --preset release --log-level=WARNING -DGRAPHMATCH_TESTS=OFF >&2

# scikit-build-core leaves its own settings in the cache, so the earlier ones are put back.
scratch=$(mktemp -d)
cp build/CMakeCache.txt "$scratch"
restore() {
  mv "$scratch/CMakeCache.txt" build
  rm -rf "$scratch" build/.skbuild-info.json build/CMakeInit.txt
  cmake -S . -B build --log-level=WARNING >/dev/null
}
trap restore EXIT

CMAKE_BUILD_PARALLEL_LEVEL=$JOBS "$python" -m pip wheel . --quiet --no-deps --no-build-isolation --no-index \
  --config-settings=build-dir=build --config-settings=search.site-packages=false --wheel-dir "$scratch" >&2
PATH=$(dirname "$python"):$PATH "$python" -m auditwheel repair --wheel-dir "$scratch/repaired" "$scratch"/*.whl \
  2>"$scratch/log" || fail "auditwheel failed: $(cat "$scratch/log")"

# auditwheel bundles the libraries without their licences.
"$python" -m wheel unpack --dest "$scratch/unpacked" "$scratch"/repaired/*.whl >/dev/null
unpacked=$(echo "$scratch"/unpacked/*)
cmake -DWHEEL="$unpacked" -P cmake/WheelLicences.cmake >&2
nanobind=$("$python" -c 'import sysconfig; print(sysconfig.get_path("purelib"))')/nanobind
cp "$nanobind"-*.dist-info/licenses/LICENSE "$(echo "$unpacked"/*.dist-info)/licenses/nanobind"
rm -rf build/wheel
mkdir build/wheel
"$python" -m wheel pack --dest-dir build/wheel "$unpacked" >/dev/null
ls "$PWD"/build/wheel/*.whl
