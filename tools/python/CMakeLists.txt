if(BUILD_SHARED_LIBS)
  message(FATAL_ERROR "The Python package holds the whole library, so it needs BUILD_SHARED_LIBS=OFF")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 2.4 CONFIG REQUIRED)

# With a domain of its own, the module's way of translating exceptions applies to no other module.
file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS NB_DOMAIN graphmatch ${sources})
graphmatch_configure(_native)
set_target_properties(_native PROPERTIES UNITY_BUILD ON)
target_include_directories(_native PRIVATE ..)
target_link_libraries(_native PRIVATE gm_commands)

# Compiled plugins find the library here, as they do in gm.
target_link_options(_native PRIVATE "LINKER:--whole-archive,$<TARGET_FILE:graphmatch>,--no-whole-archive")
graphmatch_export(_native)

install(TARGETS _native LIBRARY DESTINATION graphmatch COMPONENT python EXCLUDE_FROM_ALL)
