# graphmatch_system_headers(<variable> <standard header>...) lists the headers that are worth precompiling in any build
# and the given ones, each in angle brackets.
function(graphmatch_system_headers variable)
  set(standard algorithm array deque filesystem functional map memory mutex optional set span string vector ${ARGN})
  list(SORT standard)
  set(headers ${standard} absl/container/flat_hash_map.h absl/container/flat_hash_set.h absl/container/inlined_vector.h
    absl/functional/function_ref.h absl/status/statusor.h)
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  set(${variable} "${headers}" PARENT_SCOPE)
endfunction()
