find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gm ${sources})
graphmatch_configure(gm)
target_link_libraries(gm PRIVATE graphmatch::graphmatch CLI11::CLI11 nlohmann_json::nlohmann_json)
set_target_properties(gm PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set_source_files_properties(options.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Plugins find the library in gm itself, so all of it has to be there, whether gm calls it or not.
if(NOT BUILD_SHARED_LIBS)
  target_link_options(gm PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:graphmatch>,--no-whole-archive")
  graphmatch_export(gm)
endif()
