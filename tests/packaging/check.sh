#!/usr/bin/env bash
# Builds and runs programs against graphmatch as its users do, outside the checkout. CXX and CXXFLAGS apply.
#   check.sh installed BUILD   after `cmake --install`, through find_package and pkg-config
#   check.sh packaged BUILD    the same from CPack's .tar.gz; and gm from its .deb
#   check.sh fetched [-D...]   through FetchContent, from a git repository with the files of the checkout. Unless
#                              the settings say otherwise, it compiles file by file, which no other check does.
#                              It builds under ThreadSanitizer, and also runs tests/threads
# shellcheck source=tools/common.sh
source "$(dirname "$0")/../../tools/common.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r docs/examples/converter tests/packaging "$work"

build_project() {
  cmake -S "$work/$1" -B "$work/$1/build" -G Ninja --log-level=WARNING "${@:2}"
  cmake --build "$work/$1/build" --parallel "$JOBS"
}

check_converter() { "$@" | diff - tests/packaging/converter_output.txt; }

check_gm() { "$1" convert docs/examples/model.pt2 | python3 -m json.tool >/dev/null; }

check_prefix() {
  local prefix=$1 libdir flags
  check_gm "$prefix/bin/gm"

  build_project converter -DCMAKE_PREFIX_PATH="$prefix"
  check_converter "$work/converter/build/converter"

  build_project packaging -DCMAKE_PREFIX_PATH="$prefix"
  "$work/packaging/build/beside_onnx"

  build_project packaging/core_alone -DCMAKE_PREFIX_PATH="$prefix"
  "$work/packaging/core_alone/build/core_alone" >/dev/null

  libdir=$(dirname "$(find "$prefix" -name pkgconfig)")
  read -ra flags <<<"${CXXFLAGS:-} $(PKG_CONFIG_PATH=$libdir/pkgconfig pkg-config --cflags --libs graphmatch)"
  "${CXX:-c++}" -std=c++20 "$work/converter/main.cpp" "${flags[@]}" -o "$work/by_pkg_config"
  check_converter env LD_LIBRARY_PATH="$libdir" "$work/by_pkg_config"
}

case ${1:-} in
  installed)
    cmake --install "$2" --prefix "$work/first" >/dev/null
    mv "$work/first" "$work/moved"
    check_prefix "$work/moved"
    ;;
  packaged)
    cpack --config "$2/CPackConfig.cmake" -B "$work/packages"
    dpkg-deb --field "$work"/packages/*.deb Depends | grep libabsl
    dpkg-deb --extract "$work"/packages/*.deb "$work/deb"
    check_gm "$work/deb/usr/bin/gm"
    mkdir "$work/tar"
    tar --extract --strip-components=1 --directory "$work/tar" --file "$work"/packages/*.tar.gz
    check_self_contained "$work/tar/bin/gm" "$work/tar"
    for library in libabsl libeigen; do
      compgen -G "$work/tar/lib*/graphmatch/licences/$library*" >/dev/null ||
        fail "the .tar.gz lacks the licence of $library"
    done
    check_prefix "$work/tar"
    ;;
  fetched)
    git init --quiet --bare --initial-branch=main "$work/graphmatch.git"
    snapshot=(git --git-dir="$work/graphmatch.git" --work-tree=. -c user.name=test -c user.email=test@localhost)
    "${snapshot[@]}" add --all
    "${snapshot[@]}" commit --quiet --no-gpg-sign --message=Snapshot
    build_project converter -DGRAPHMATCH_GIT_URL="file://$work/graphmatch.git" -DCMAKE_CXX_COMPILER=clang++ \
      -DCMAKE_CXX_FLAGS=-fsanitize=thread -DCMAKE_PROJECT_graphmatch_INCLUDE="$work/packaging/system_headers.cmake" \
      -DCMAKE_PROJECT_converter_INCLUDE="$work/packaging/threads.cmake" -DCHECKOUT="$PWD" "${@:2}"
    check_converter "$work/converter/build/converter"
    "$work/converter/build/threads_test"
    ;;
  *) fail "expected installed BUILD, packaged BUILD or fetched" ;;
esac
