# Reading and writing .tflite files needs the headers of FlatBuffers, which the core goes without.
find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flexbuffers.h REQUIRED)

graphmatch_framework(tflite OUTSIDE_CORE)
target_include_directories(gm_tflite SYSTEM PRIVATE "${FLATBUFFERS_INCLUDE_DIR}")
# A program that also links the interpreter has another release of FlatBuffers, so ours gets namespaces of its own.
# Without the locale, nothing of it needs linking.
target_compile_definitions(gm_tflite PRIVATE
  flatbuffers=graphmatch_flatbuffers flexbuffers=graphmatch_flexbuffers FLATBUFFERS_LOCALE_INDEPENDENT=0)
