#!/usr/bin/env bash
# Usage: tools/install-torch.sh RELEASE [PACKAGE]...
# Installs that PyTorch release, such as 2.13, in build/ unless it is there, and prints its interpreter.
# It takes conda-forge's packages if micromamba is at hand, and otherwise pip's. From 2.13 on, ONNX Runtime comes too.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

[[ ${1:-} =~ ^2\.([0-9]+)$ ]] || fail "expected a PyTorch release such as 2.13"
release=$1
minor=${BASH_REMATCH[1]}
prefix=$PWD/build/torch-$(IFS=- && echo "$*")
packages=(numpy "${@:2}")
if ((minor >= 13)); then packages+=(onnx onnxruntime torchvision); fi

python=3.11 variant='cpu_generic*'
if ((minor >= 14)); then python=3.13 variant='cpu*'; fi

install_python_environment "PyTorch $release" "$prefix" \
  "python=$python pytorch=$release.*=$variant ${packages[*]/torchvision/torchvision=*=cpu*}" \
  "torch==$release.* ${packages[*]}"
