# What the shared libraries and gm export. Hidden visibility leaves the public headers' part of our namespace, and the
# linker drops the standard library's templates, which ask to be visible.

set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(abi_header "${PROJECT_SOURCE_DIR}/include/graphmatch/base/abi.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${abi_header}")
file(STRINGS "${abi_header}" abi_line REGEX "^#define GRAPHMATCH_ABI_VERSION ")
string(REGEX MATCH "[0-9]+" GRAPHMATCH_ABI_VERSION "${abi_line}")

# Mangled: functions and variables, const members, vtables and type information, and the guards of inline variables.
set(exported "_ZN10graphmatch*; _ZNK10graphmatch*; _ZT[VIS]N10graphmatch*; _ZGVN10graphmatch*;")
# Where Abseil is linked statically, plugins need its functions too.
string(APPEND exported " _ZN4absl*; _ZNK4absl*;")
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/exports/library.map" CONTENT "{ global: @exported@ local: *; };\n" @ONLY)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/exports/program.list" CONTENT "{ @exported@ };\n" @ONLY)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/exports/module.map"
  CONTENT "{ global: @exported@ PyInit_*; local: *; };\n" @ONLY)

# graphmatch_export(<target>) makes a shared library, a Python module or a program export the public API that it holds,
# and no more.
function(graphmatch_export target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "SHARED_LIBRARY")
    set(option --version-script)
    set(symbols "${PROJECT_BINARY_DIR}/exports/library.map")
    set_target_properties(${target} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${GRAPHMATCH_ABI_VERSION})
  elseif(type STREQUAL "MODULE_LIBRARY")
    set(option --version-script)
    set(symbols "${PROJECT_BINARY_DIR}/exports/module.map")
  elseif(type STREQUAL "EXECUTABLE")
    set(option --dynamic-list)
    set(symbols "${PROJECT_BINARY_DIR}/exports/program.list")
  else()
    return()
  endif()
  target_link_options(${target} PRIVATE "LINKER:${option}=${symbols}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${symbols}")
endfunction()
