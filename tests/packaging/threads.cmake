# For check.sh, which includes it in a project that fetches graphmatch. That build is under ThreadSanitizer, so the test
# of threads needs none of its own.
find_package(GTest CONFIG REQUIRED)
add_executable(threads_test "${CHECKOUT}/tests/threads/threads_test.cpp" "${CHECKOUT}/tests/support/testing.cpp")
target_include_directories(threads_test PRIVATE "${CHECKOUT}/src" "${CHECKOUT}/tests")
target_compile_definitions(threads_test PRIVATE GRAPHMATCH_SOURCE_DIR="${CHECKOUT}")
target_link_libraries(threads_test PRIVATE graphmatch::graphmatch GTest::gmock GTest::gtest_main)
