file(GLOB signature_tables CONFIGURE_DEPENDS ops/tables/*.txt)
set(embedded_tables "${CMAKE_CURRENT_BINARY_DIR}/signature_tables.cpp")
graphmatch_embed("${embedded_tables}" signatureTables ${signature_tables})
set(embedded_operator_module "${CMAKE_CURRENT_BINARY_DIR}/pt2_operator_module.cpp")
graphmatch_embed("${embedded_operator_module}" pt2OperatorModule "${CMAKE_CURRENT_SOURCE_DIR}/formats/pt2/ops_module.py")
file(GLOB rule_files CONFIGURE_DEPENDS rules/*.txt)
set(embedded_rules "${CMAKE_CURRENT_BINARY_DIR}/rule_files.cpp")
graphmatch_embed("${embedded_rules}" ruleFiles ${rule_files})

graphmatch_layer(base LINK ZLIB::ZLIB)
graphmatch_layer(ir)
graphmatch_layer(ops SOURCES ${embedded_tables})
graphmatch_layer(pattern)
graphmatch_layer(text)
graphmatch_layer(match)
graphmatch_layer(rewrite)
graphmatch_layer(rules SOURCES ${embedded_rules})
graphmatch_layer(subgraph LINK nlohmann_json::nlohmann_json)
graphmatch_layer(formats)
graphmatch_layer(formats/pt2 SOURCES ${embedded_operator_module} LINK simdjson::simdjson)
graphmatch_layer(formats/tnn)
graphmatch_layer(formats/explorer)
graphmatch_layer(formats/dot)
graphmatch_layer(io)

# Everything that does not need Protobuf.
add_library(graphmatch_core)
add_library(graphmatch::core ALIAS graphmatch_core)
graphmatch_configure(graphmatch_core)
foreach(layer base ir ops pattern text match rewrite rules subgraph formats pt2 tnn explorer dot)
  target_sources(graphmatch_core PRIVATE $<TARGET_OBJECTS:gm_${layer}>)
endforeach()
target_include_directories(graphmatch_core PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(graphmatch_core
  PUBLIC ${GRAPHMATCH_ABSEIL}
  PRIVATE ZLIB::ZLIB simdjson::simdjson ${CMAKE_DL_LIBS})

# The core with ONNX, and the entry points that choose among all formats.
add_library(graphmatch version.cpp $<TARGET_OBJECTS:gm_io>)
add_library(graphmatch::graphmatch ALIAS graphmatch)
graphmatch_configure(graphmatch)
target_compile_definitions(graphmatch PRIVATE GRAPHMATCH_VERSION="${PROJECT_VERSION}")
target_link_libraries(graphmatch PUBLIC graphmatch_core)
include(../cmake/Onnx.cmake)

set_target_properties(graphmatch_core PROPERTIES EXPORT_NAME core)
set_target_properties(graphmatch graphmatch_core PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
