find_package(GTest CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
graphmatch_configure(test_support)
target_include_directories(test_support PUBLIC . ../src)
target_compile_definitions(test_support PRIVATE GRAPHMATCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC graphmatch::graphmatch GTest::gmock GTest::gtest_main)

# graphmatch_test(<folder> [<library>...]) builds tests/<folder>/*.cpp as one program, <last part of folder>_test.
function(graphmatch_test folder)
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  if(NOT sources)
    return()
  endif()
  add_executable(${name}_test ${sources})
  graphmatch_configure(${name}_test)
  # GoogleTest's headers and macros dominate the compile time: parse them once, and optimise only the library.
  set_target_properties(${name}_test PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_options(${name}_test PRIVATE -O0)
  target_link_libraries(${name}_test PRIVATE test_support ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

foreach(folder base ir ops pattern text match rewrite rules subgraph io
               formats/pt2 formats/onnx formats/tnn formats/explorer formats/dot)
  graphmatch_test(${folder} nlohmann_json::nlohmann_json)
endforeach()
