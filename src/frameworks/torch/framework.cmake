set(embedded_operator_module "${CMAKE_CURRENT_BINARY_DIR}/pt2_operator_module.cpp")
graphmatch_embed("${embedded_operator_module}" pt2OperatorModule "${CMAKE_CURRENT_LIST_DIR}/write/ops_module.py")
graphmatch_framework(torch SOURCES ${embedded_operator_module})
