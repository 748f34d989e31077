#!/usr/bin/env bash
# Installs TensorFlow 2.19 and OpenCV 4 in build/ unless they are there, and prints their interpreter.
# It takes conda-forge's packages if micromamba is at hand, and otherwise pip's.
# shellcheck source=tools/common.sh
source "$(dirname "$0")/common.sh"

install_python_environment TensorFlow "$PWD/build/tensorflow" "python=3.12 tensorflow-cpu=2.19.1 py-opencv=4.*=headless*" \
  "tensorflow==2.19.* opencv-python-headless==4.*"
