# GRAPHMATCH_QUICK_BUILD: what keeps the first build under five minutes on two cores.
include("${CMAKE_CURRENT_LIST_DIR}/SystemHeaders.cmake")

# GCC collects its garbage less often, for a little more memory.
if(GRAPHMATCH_QUICK_BUILD AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options(--param=ggc-min-heapsize=524288)
endif()

# graphmatch_precompile(<name>...) has the targets gm_<name> share one parse of the system's headers.
function(graphmatch_precompile)
  if(CMAKE_CXX_COMPILER_LAUNCHER)
    return()  # ccache would store nothing that is compiled against a precompiled header.
  endif()
  set(empty "${CMAKE_CURRENT_BINARY_DIR}/system_headers.cpp")
  file(CONFIGURE OUTPUT "${empty}" CONTENT "")
  graphmatch_objects(system_headers "${empty}")
  graphmatch_system_headers(headers charconv cmath numeric variant)
  target_precompile_headers(gm_system_headers PRIVATE ${headers})
  foreach(name IN LISTS ARGN)
    target_precompile_headers(gm_${name} REUSE_FROM gm_system_headers)
  endforeach()
endfunction()

# graphmatch_optimise(<level> <name>...) gives the targets gm_<name> another level than a release build's -O2: a higher
# one where a run spends its time, and a lower one where it spends little.
function(graphmatch_optimise level)
  if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O2")
    foreach(name IN LISTS ARGN)
      target_compile_options(gm_${name} PRIVATE $<$<CONFIG:Release>:${level}>)
    endforeach()
  endif()
endfunction()
