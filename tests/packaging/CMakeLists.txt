# A project of its own, built by check.sh against an installed graphmatch.
cmake_minimum_required(VERSION 3.22)
project(beside_onnx LANGUAGES CXX)

find_package(graphmatch CONFIG REQUIRED)
find_package(Protobuf REQUIRED)
find_library(ONNX_PROTO onnx_proto REQUIRED)

add_executable(beside_onnx beside_onnx.cpp)
target_compile_definitions(beside_onnx PRIVATE ONNX_ML ONNX_NAMESPACE=onnx)
target_link_libraries(beside_onnx PRIVATE graphmatch::graphmatch ${ONNX_PROTO} protobuf::libprotobuf)
