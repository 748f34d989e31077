# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

JOBS=${JOBS:-$(nproc)}
# shellcheck disable=SC2034 # The scripts read these.
{
  BUILD_PACKAGES=(g++ cmake ninja-build libabsl-dev libcli11-dev libdeflate-dev libeigen3-dev libflatbuffers-dev
    libprotobuf-dev protobuf-compiler libsimdjson-dev libutfcpp-dev nlohmann-json3-dev zlib1g-dev)
  TEST_PACKAGES=(libgtest-dev libgmock-dev python3 graphviz locales)
}

fail() {
  echo "$0: $*" >&2
  exit 2
}

# install_packages NAME...: installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt-get here; going on as if the equivalents of these are installed: $*" >&2
    return
  fi
  local name missing=() sudo=()
  for name; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "run this as root, or have these installed: ${missing[*]}"
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${sudo[@]}" apt-get update -qq || echo "Some package lists could not be updated; trying those at hand." >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=300 "${missing[@]}" >/dev/null
}

# install_clang: Clang with the run-time libraries of its sanitizers, which only some releases package apart.
install_clang() {
  install_packages clang
  local runtime
  runtime=libclang-rt-$(clang -dumpversion | cut -d. -f1)-dev
  if apt-cache show "$runtime" >/dev/null 2>&1; then install_packages "$runtime"; fi
}

# configure_release CMAKE_FLAG...: sets up build/. One that exists keeps its generator and settings.
configure_release() {
  if [[ -f build/build.ninja || -f build/Makefile ]]; then
    cmake -S . -B build --log-level=WARNING "$@"
  else
    cmake --preset release --log-level=WARNING "$@"
  fi
}

# check_self_contained BINARY FOLDER [LIBRARY]...: fails if BINARY needs a library from outside FOLDER, other than the C
# and C++ run-time libraries and each LIBRARY, such as libz.
check_self_contained() {
  local allowed=(linux-vdso '/\S*/ld-linux\S*' libc libdl libgcc_s libm libpthread 'libstdc\+\+' "${@:3}")
  local alternatives needed strays
  alternatives=$(IFS='|' && echo "${allowed[*]}")
  needed=$(ldd "$1") || fail "cannot list the libraries of $1"
  strays=$(grep -vF "$2/" <<<"$needed" | grep -vE "^\s*($alternatives)\.so" || true)
  [[ -z $strays ]] || fail "$1 needs libraries of this machine: $strays"
}

# install_python_environment TITLE PREFIX CONDA_PACKAGES PIP_PACKAGES: unless it is there. It prints the interpreter.
install_python_environment() {
  local prefix=$2 for_conda for_pip
  read -ra for_conda <<<"$3"
  read -ra for_pip <<<"$4"
  if [[ ! -f $prefix/.complete ]]; then
    echo "Installing $1 in $prefix" >&2
    rm -rf "$prefix"
    mkdir -p build
    if command -v micromamba >/dev/null; then
      micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "${for_conda[@]}" >&2
    else
      python3 -m venv "$prefix" >&2
      "$prefix/bin/python" -m pip install --quiet "${for_pip[@]}" >&2
    fi
    touch "$prefix/.complete"
  fi
  echo "$prefix/bin/python"
}
