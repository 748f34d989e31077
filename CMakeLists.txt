cmake_minimum_required(VERSION 3.22)
project(graphmatch VERSION 0.2.0 DESCRIPTION "grep and sed for ML graphs" LANGUAGES CXX)

option(BUILD_SHARED_LIBS "Build shared libraries" OFF)
option(GRAPHMATCH_CLI "Build gm" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHMATCH_TESTS "Build the tests, which need gm" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHMATCH_PYTHON "Build the extension module of the Python package, which needs nanobind" OFF)
option(GRAPHMATCH_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})
option(GRAPHMATCH_QUICK_BUILD "Precompile headers, and optimise each layer only as far as it pays" OFF)
option(GRAPHMATCH_WERROR "Treat compiler warnings as errors" OFF)
option(GRAPHMATCH_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(GRAPHMATCH_FUZZ "Build the fuzzers with libFuzzer, which needs Clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(CCACHE ccache)
  if(CCACHE)
    set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/QuickBuild.cmake)
include(cmake/Embed.cmake)
include(cmake/Exports.cmake)

find_package(absl CONFIG REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
# Current Protobuf needs its own package, which names its Abseil libraries. Debian's has none.
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf MODULE REQUIRED)
endif()
list(PREPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
find_package(Deflate REQUIRED)
# utfcpp is only headers, and its releases differ in the names of their targets.
find_path(UTFCPP_INCLUDE_DIR utf8/unchecked.h PATH_SUFFIXES utf8cpp REQUIRED)

set(GRAPHMATCH_ABSEIL
  absl::status absl::statusor absl::strings absl::flat_hash_map absl::flat_hash_set absl::node_hash_set
  absl::inlined_vector)

add_subdirectory(src)

if(GRAPHMATCH_CLI OR GRAPHMATCH_TESTS OR GRAPHMATCH_PYTHON)
  add_subdirectory(tools/gm)
endif()

if(GRAPHMATCH_PYTHON)
  add_subdirectory(tools/python)
endif()

if(GRAPHMATCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(GRAPHMATCH_INSTALL)
  include(cmake/Install.cmake)
endif()
