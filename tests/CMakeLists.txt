find_package(GTest CONFIG REQUIRED)
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
graphmatch_configure(test_support)
target_include_directories(test_support PUBLIC . ../src)
target_compile_definitions(test_support PRIVATE GRAPHMATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(test_support PRIVATE -O0)
target_link_libraries(test_support PUBLIC graphmatch_internal GTest::gmock GTest::gtest_main Threads::Threads)

# graphmatch_test(<name> <folder>...) builds tests/<folder>/*.cpp as one program, <name>_test.
function(graphmatch_test name)
  list(TRANSFORM ARGN APPEND "/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  add_executable(${name}_test ${sources})
  graphmatch_configure(${name}_test)
  # GoogleTest's headers and templates dominate the compile time: parse them seldom, and optimise only the library.
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON)
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE test_support nlohmann_json::nlohmann_json)
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

graphmatch_test(core base codecs ir compute dialect analysis pattern run text io)
graphmatch_test(rewriting match rewrite rules simplify)
graphmatch_test(subgraph subgraph plugins passes)
graphmatch_test(formats frameworks/* views/* conformance)

# graphmatch_program(<name> <source>...) builds a program that may use the library's private headers.
function(graphmatch_program name)
  add_executable(${name} ${ARGN})
  graphmatch_configure(${name})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}/src" "${PROJECT_SOURCE_DIR}/tests")
  target_link_libraries(${name} PRIVATE graphmatch_internal nlohmann_json::nlohmann_json)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF)
endfunction()

# Python tests that need the standard library only. Those in interop/ are run by tools/test.sh.
file(GLOB scripts CONFIGURE_DEPENDS cli/test_*.py compat/test_*.py project/test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B "${script}")
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "GM_BUILD=${PROJECT_BINARY_DIR}")
endforeach()

# Plugins must be compiled against the Abseil that gm has.
set_property(TEST test_manual test_plugin_abi APPEND PROPERTY ENVIRONMENT
  "CPATH=$<JOIN:$<TARGET_PROPERTY:absl::status,INTERFACE_INCLUDE_DIRECTORIES>,:>")

# A program that links the core alone.
add_executable(core_alone packaging/core_alone/main.cpp)
graphmatch_configure(core_alone)
target_compile_options(core_alone PRIVATE -O0)
target_link_libraries(core_alone PRIVATE graphmatch::core)
# All of it must link, not only what the program calls.
if(NOT BUILD_SHARED_LIBS)
  target_link_options(core_alone PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:graphmatch_core>,--no-whole-archive")
endif()
add_test(NAME core_alone COMMAND core_alone)

# Each release leaves a program that uses all of its public API.
file(GLOB clients CONFIGURE_DEPENDS compat/*/client.cpp)
foreach(source IN LISTS clients)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME release)
  add_executable(client_${release} "${source}")
  graphmatch_configure(client_${release})
  target_compile_options(client_${release} PRIVATE -O0)
  target_link_libraries(client_${release} PRIVATE graphmatch::graphmatch)
  add_test(NAME client_${release} COMMAND client_${release} WORKING_DIRECTORY "${folder}")
endforeach()

# The programs that the interop tests call are built on request.
add_custom_target(interop_tools)
file(GLOB tools CONFIGURE_DEPENDS interop/*.cpp)
foreach(source IN LISTS tools)
  cmake_path(GET source STEM name)
  graphmatch_program(${name} EXCLUDE_FROM_ALL "${source}")
  target_compile_options(${name} PRIVATE -O0)
  add_dependencies(interop_tools ${name})
endforeach()

# The manual's C++ must compile. cli/test_manual.py runs the blocks that are whole programs.
include(../cmake/Manual.cmake)
graphmatch_manual_sources(blocks)
set(program_count 0)
foreach(source IN LISTS blocks)
  file(STRINGS "${source}" mains REGEX "^int main")
  if(mains)
    set(name manual_${program_count})
    math(EXPR program_count "${program_count} + 1")
    add_executable(${name} "${source}")
  else()
    cmake_path(GET source STEM name)
    add_library(${name} OBJECT "${source}")
  endif()
  graphmatch_configure(${name})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE graphmatch::graphmatch)
endforeach()

# Benchmarks are built on request: cmake --build build --target benchmarks
add_custom_target(benchmarks)
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cpp)
foreach(source IN LISTS benchmarks)
  cmake_path(GET source STEM name)
  graphmatch_program(${name} EXCLUDE_FROM_ALL "${source}")
  target_link_libraries(${name} PRIVATE simdjson::simdjson)
  add_dependencies(benchmarks ${name})
endforeach()

# The example plugin finds the library in gm.
add_library(decode_plugin MODULE ../docs/examples/detector/decode_plugin.cpp)
graphmatch_configure(decode_plugin)
target_include_directories(decode_plugin PRIVATE ../include)
target_link_libraries(decode_plugin PRIVATE absl::status absl::statusor)
set_target_properties(decode_plugin PROPERTIES PREFIX "")

# Without libFuzzer a fuzzer gets a main that takes the same inputs once. Either way it replays its seeds and what it
# once found. The seeds of a whole format are its fixtures.
set(fixtures_for_archive *.pt2)
set(fixtures_for_onnx *.onnx)
set(fixtures_for_tflite *.tflite)
set(fixtures_for_tnn *.tnnproto)
add_library(fuzz_replay OBJECT fuzz/replay.cpp)
graphmatch_configure(fuzz_replay)
add_custom_target(fuzzers)
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  cmake_path(GET source STEM fuzzer)
  string(REGEX REPLACE "_fuzzer$" "" name ${fuzzer})
  graphmatch_program(${fuzzer} "${source}")
  add_dependencies(fuzzers ${fuzzer})
  if(GRAPHMATCH_FUZZ)
    target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  else()
    target_compile_options(${fuzzer} PRIVATE -O0)
    target_link_libraries(${fuzzer} PRIVATE fuzz_replay)
  endif()
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS fuzz/findings/${name}/* fuzz/seeds/${name}/* ${fixtures_for_${name}})
  if(NOT inputs)
    message(FATAL_ERROR "${fuzzer} has nothing to replay: give it tests/fuzz/seeds/${name}")
  endif()
  add_test(NAME replay_${name} COMMAND ${fuzzer} ${inputs})
endforeach()

add_subdirectory(work)
