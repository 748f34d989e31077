# A project of its own, built by check.sh against an installed graphmatch as if there were no Protobuf.
cmake_minimum_required(VERSION 3.22)
project(core_alone LANGUAGES CXX)

set(CMAKE_DISABLE_FIND_PACKAGE_Protobuf ON)
# It asks for the first release, which every later one must satisfy.
find_package(graphmatch 0.1 CONFIG REQUIRED COMPONENTS core)

add_executable(core_alone main.cpp)
target_link_libraries(core_alone PRIVATE graphmatch::core)
