# Reading and writing ONNX needs Protobuf's lite runtime, which the core goes without.

set(onnx_schema "${PROJECT_SOURCE_DIR}/proto/graphmatch_onnx.proto")
set(onnx_generated "${CMAKE_CURRENT_BINARY_DIR}/proto")
add_custom_command(
  OUTPUT "${onnx_generated}/graphmatch_onnx.pb.cc" "${onnx_generated}/graphmatch_onnx.pb.h"
  COMMAND "${CMAKE_COMMAND}" -E make_directory "${onnx_generated}"
  COMMAND protobuf::protoc "--proto_path=${PROJECT_SOURCE_DIR}/proto" "--cpp_out=${onnx_generated}" "${onnx_schema}"
  DEPENDS "${onnx_schema}"
  VERBATIM)
set_source_files_properties("${onnx_generated}/graphmatch_onnx.pb.cc" PROPERTIES
  COMPILE_OPTIONS -w SKIP_UNITY_BUILD_INCLUSION ON)

graphmatch_framework(onnx OUTSIDE_CORE SOURCES "${onnx_generated}/graphmatch_onnx.pb.cc" LINK protobuf::libprotobuf-lite)
target_include_directories(gm_onnx SYSTEM PRIVATE "${onnx_generated}")
# Nearly every file includes the generated header, which takes longer to compile than the file itself.
set_target_properties(gm_onnx PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
