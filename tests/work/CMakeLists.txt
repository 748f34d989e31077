# work_test links its own copy of these layers, in which the compiler counts every basic block that runs.
set(counted_layers ir analysis match rewrite subgraph plugins backend torch_dialect)

graphmatch_program(work_test block_counter.cpp work_test.cpp)
target_compile_options(work_test PRIVATE -O0)
target_link_libraries(work_test PRIVATE test_support)
# The sanitizers would add nothing but time, and libFuzzer has its own use for the counting.
if(GRAPHMATCH_SANITIZE OR GRAPHMATCH_FUZZ)
  set_target_properties(work_test PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

foreach(layer IN LISTS counted_layers)
  get_target_property(sources gm_${layer} SOURCES)
  graphmatch_objects(counted_${layer} ${sources})
  target_compile_options(gm_counted_${layer} PRIVATE -O0 -fsanitize-coverage=trace-pc)
  target_sources(work_test PRIVATE $<TARGET_OBJECTS:gm_counted_${layer}>)
endforeach()
# The linker keeps one copy of a template, which may be the test's.
set_source_files_properties(work_test.cpp PROPERTIES COMPILE_OPTIONS -fsanitize-coverage=trace-pc)
add_test(NAME work COMMAND work_test)
