cmake_minimum_required(VERSION 3.22)
project(converter LANGUAGES CXX)

set(GRAPHMATCH_GIT_URL "" CACHE STRING "Build graphmatch from this repository instead of using an installed one")

if(GRAPHMATCH_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(graphmatch GIT_REPOSITORY "${GRAPHMATCH_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(graphmatch)
else()
  find_package(graphmatch CONFIG REQUIRED)
endif()

add_executable(converter main.cpp)
target_link_libraries(converter PRIVATE graphmatch::graphmatch)
