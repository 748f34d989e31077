#!/usr/bin/env bash
# Installs what is missing, builds an optimised build/gm and converts the bundled example.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_packages "${BUILD_PACKAGES[@]}"
if [[ -f build/tests/CTestTestfile.cmake ]]; then configure_release; else configure_release -DGRAPHMATCH_TESTS=OFF; fi
cmake --build build --target gm --parallel "$JOBS"

echo
build/gm info docs/examples/model.pt2
build/gm convert docs/examples/model.pt2 -o build/graph.json
echo
echo "Built build/gm, and converted docs/examples/model.pt2 to build/graph.json. Open that in Model Explorer."
