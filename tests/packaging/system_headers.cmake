# For check.sh, which includes it in graphmatch's project. Parsing the system's headers for each of several hundred
# files takes most of a build, so they are precompiled. Each file must still include the project's own headers.
include("${PROJECT_SOURCE_DIR}/cmake/SystemHeaders.cmake")
graphmatch_system_headers(headers chrono sstream unordered_map)
list(TRANSFORM headers REPLACE ".+" "#include \\0\n")
set(header "${PROJECT_BINARY_DIR}/system_headers.h")
file(WRITE "${header}" ${headers})
separate_arguments(flags UNIX_COMMAND "${CMAKE_CXX_FLAGS}")
execute_process(
  COMMAND "${CMAKE_CXX_COMPILER}" ${flags} -std=c++20 -fPIC -fvisibility=hidden -fvisibility-inlines-hidden
          -fno-semantic-interposition -fpch-instantiate-templates -x c++-header "${header}" -o "${header}.pch"
  COMMAND_ERROR_IS_FATAL ANY)
add_compile_options("SHELL:-include-pch ${header}.pch")
