# How the project's targets are compiled, and how the folders of src/ become its libraries.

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
  # GCC 12 sees an overlapping copy in `"text" + std::string(...)` where there is none, and after merging two equal
  # functions takes an object of the one's type for too small.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12"
     AND CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[23]")
    target_compile_options(${target} PRIVATE -Wno-restrict -fno-ipa-icf)
  endif()
endfunction()

# graphmatch_objects(<name> <source>...) compiles sources of the library as the object library gm_<name>.
function(graphmatch_objects name)
  add_library(gm_${name} OBJECT ${ARGN})
  graphmatch_configure(gm_${name})
  target_include_directories(gm_${name} PRIVATE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
  target_link_libraries(gm_${name} PRIVATE ${GRAPHMATCH_ABSEIL})
endfunction()

# graphmatch_add(<name> [OUTSIDE_CORE] SOURCES <source>... [LINK <library>...])
# Calls graphmatch_objects, and appends the name and the libraries to the caller's lists core_layers and core_links, or
# with OUTSIDE_CORE to other_layers and other_links.
macro(graphmatch_add name)
  cmake_parse_arguments(added "OUTSIDE_CORE" "" "SOURCES;LINK" ${ARGN})
  graphmatch_objects(${name} ${added_SOURCES})
  target_link_libraries(gm_${name} PRIVATE ${added_LINK})
  if(added_OUTSIDE_CORE)
    list(APPEND other_layers ${name})
    list(APPEND other_links ${added_LINK})
  else()
    list(APPEND core_layers ${name})
    list(APPEND core_links ${added_LINK})
  endif()
endmacro()

# graphmatch_layer(<folder> <option>...) adds all sources below src/<folder>, with the options of graphmatch_add.
macro(graphmatch_layer folder)
  file(GLOB_RECURSE layer_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp")
  string(REPLACE "/" "_" layer_name "${folder}")
  graphmatch_add(${layer_name} ${ARGN} SOURCES ${layer_sources})
endmacro()

# graphmatch_framework(<name> <option>...) adds src/frameworks/<name>. Its dialect is always part of the core, as
# gm_<name>_dialect. The options apply to the rest, which is gm_<name>.
macro(graphmatch_framework name)
  file(GLOB_RECURSE format_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/frameworks/${name}/*.cpp")
  file(GLOB_RECURSE dialect_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/frameworks/${name}/dialect/*.cpp")
  list(REMOVE_ITEM format_sources ${dialect_sources})
  graphmatch_add(${name}_dialect SOURCES ${dialect_sources})
  if(format_sources)
    graphmatch_add(${name} ${ARGN} SOURCES ${format_sources})
  endif()
endmacro()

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
