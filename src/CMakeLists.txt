file(GLOB signature_tables CONFIGURE_DEPENDS frameworks/*/dialect/*.txt)
set(embedded_tables "${CMAKE_CURRENT_BINARY_DIR}/signature_tables.cpp")
graphmatch_embed("${embedded_tables}" signatureTables ${signature_tables})
file(GLOB rule_files CONFIGURE_DEPENDS rules/*.txt)
set(embedded_rules "${CMAKE_CURRENT_BINARY_DIR}/rule_files.cpp")
graphmatch_embed("${embedded_rules}" ruleFiles ${rule_files})

# ccache would store nothing that is compiled against a precompiled header.
if(GRAPHMATCH_PRECOMPILE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  graphmatch_precompile()
endif()

graphmatch_layer(base)
target_include_directories(gm_base SYSTEM PRIVATE "${UTFCPP_INCLUDE_DIR}")
graphmatch_layer(codecs/zip LINK ZLIB::ZLIB Deflate::Deflate)
graphmatch_layer(codecs/json LINK simdjson::simdjson)
graphmatch_layer(codecs/pickle)
graphmatch_layer(codecs/protowire OUTSIDE_CORE LINK protobuf::libprotobuf-lite)
graphmatch_layer(codecs/prototext OUTSIDE_CORE)
graphmatch_layer(ir)
graphmatch_layer(dialect SOURCES ${embedded_tables})
# Eigen and nlohmann_json are headers only, so users of the installed library do not need them.
graphmatch_layer(compute LINK $<BUILD_INTERFACE:Eigen3::Eigen>)
set_source_files_properties(compute/matrix_product.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
graphmatch_layer(analysis)
graphmatch_layer(typing)
graphmatch_layer(run)
graphmatch_layer(pattern)
graphmatch_layer(text)
graphmatch_layer(match)
graphmatch_layer(rewrite)
graphmatch_layer(passes)
graphmatch_layer(rules SOURCES ${embedded_rules})
graphmatch_layer(simplify)
graphmatch_layer(subgraph)
graphmatch_layer(plugins LINK $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> ${CMAKE_DL_LIBS})
graphmatch_layer(formats)
graphmatch_layer(views)
graphmatch_layer(io OUTSIDE_CORE)
graphmatch_layer(backend OUTSIDE_CORE)
graphmatch_layer(edit OUTSIDE_CORE)
graphmatch_layer(diff)

# A framework needs a framework.cmake only if it generates sources or links a library.
file(GLOB dialect_folders CONFIGURE_DEPENDS LIST_DIRECTORIES true frameworks/*/dialect)
foreach(dialect_folder IN LISTS dialect_folders)
  cmake_path(GET dialect_folder PARENT_PATH folder)
  cmake_path(GET folder FILENAME framework)
  if(EXISTS "${folder}/framework.cmake")
    include("${folder}/framework.cmake")
  else()
    graphmatch_framework(${framework})
  endif()
endforeach()

# The release preset builds with -O2, which takes a quarter less time. These layers are where a run spends its own.
if(CMAKE_CXX_FLAGS_RELEASE MATCHES "-O2")
  foreach(layer analysis base codecs_json compute ir match rewrite text torch views)
    target_compile_options(gm_${layer} PRIVATE $<$<CONFIG:Release>:-O3>)
  endforeach()
endif()

# The files at the top join the layers. They are compiled for each library, since its table of formats is its own.
file(GLOB top_sources CONFIGURE_DEPENDS *.cpp frameworks/*.cpp)

# Everything that does not need Protobuf.
graphmatch_objects(core_top ${top_sources})
target_compile_definitions(gm_core_top PRIVATE GRAPHMATCH_VERSION="${PROJECT_VERSION}" GRAPHMATCH_CORE_ONLY)
graphmatch_library(graphmatch_core LAYERS core_top ${core_layers} LINK ${core_links})
set_target_properties(graphmatch_core PROPERTIES EXPORT_NAME core)
add_library(graphmatch::core ALIAS graphmatch_core)

# The same with all formats, and the entry points that choose among them. They call the core's private functions, which
# no library exports, so this one holds the core rather than linking it.
graphmatch_objects(top ${top_sources})
target_compile_definitions(gm_top PRIVATE GRAPHMATCH_VERSION="${PROJECT_VERSION}")
set(whole LAYERS top ${core_layers} ${other_layers} LINK ${core_links} ${other_links})
graphmatch_library(graphmatch ${whole})
add_library(graphmatch::graphmatch ALIAS graphmatch)

# The tests that use private headers link this, since only a static library has private symbols to offer.
if(NOT BUILD_SHARED_LIBS)
  add_library(graphmatch_internal ALIAS graphmatch)
elseif(GRAPHMATCH_TESTS)
  graphmatch_library(graphmatch_internal STATIC ${whole})
endif()
