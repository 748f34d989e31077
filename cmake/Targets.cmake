if(GRAPHMATCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

if(GRAPHMATCH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_link_options(-fsanitize=fuzzer-no-link)
endif()

# The settings that every target of the project shares.
function(graphmatch_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  # With CMAKE_UNITY_BUILD, each target is one translation unit.
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON UNITY_BUILD_BATCH_SIZE 0)
  # Options structs are filled with designated initialisers, which leave fields out on purpose.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition
    $<$<BOOL:${GRAPHMATCH_WERROR}>:-Werror>)
  # At -O3, GCC 12 sees an overlapping copy in `"text" + std::string(...)` where there is none.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12"
     AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O3")
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# graphmatch_layer(<folder> [SOURCES <generated>...] [LINK <library>...])
# Compiles src/<folder>/*.cpp as the object library gm_<last part of folder>.
function(graphmatch_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  cmake_path(GET folder FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp")
  add_library(gm_${name} OBJECT ${sources} ${arg_SOURCES})
  graphmatch_configure(gm_${name})
  target_include_directories(gm_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(gm_${name} PRIVATE ${GRAPHMATCH_ABSEIL} ${arg_LINK})
endfunction()

# graphmatch_library(<name> [STATIC] LAYERS <name>... LINK <library>...) makes a library of those layers.
function(graphmatch_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LAYERS;LINK")
  add_library(${name} ${arg_UNPARSED_ARGUMENTS})
  graphmatch_configure(${name})
  foreach(layer IN LISTS arg_LAYERS)
    target_sources(${name} PRIVATE $<TARGET_OBJECTS:gm_${layer}>)
  endforeach()
  target_include_directories(${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_link_libraries(${name} PUBLIC ${GRAPHMATCH_ABSEIL} PRIVATE ${arg_LINK})
  graphmatch_export(${name})
endfunction()
