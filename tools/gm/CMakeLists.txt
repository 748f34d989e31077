find_package(CLI11 CONFIG REQUIRED)

# All but main, which the Python package holds too.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(gm_commands OBJECT ${sources})
graphmatch_configure(gm_commands)
target_link_libraries(gm_commands PUBLIC graphmatch::graphmatch PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(options.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(GRAPHMATCH_QUICK_BUILD)
  graphmatch_optimise(-O1 commands)
endif()

add_executable(gm main.cpp)
graphmatch_configure(gm)
target_link_libraries(gm PRIVATE gm_commands)
set_target_properties(gm PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Plugins find the library in gm itself, so all of it has to be there, whether gm calls it or not.
if(NOT BUILD_SHARED_LIBS)
  target_link_options(gm PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:graphmatch>,--no-whole-archive")
  graphmatch_export(gm)
endif()
