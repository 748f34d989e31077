# A header of each library that is compiled in.
set(GRAPHMATCH_HEADER_LIBRARIES CLI/CLI.hpp Eigen/Core flatbuffers/flatbuffers.h nlohmann/json.hpp utf8cpp/utf8.h)

# graphmatch_copy_licences(<folder> <file of a library>...) copies the licence of each library's Debian package
# into the folder, under the name of the package. It warns of a library that has none.
function(graphmatch_copy_licences folder)
  file(MAKE_DIRECTORY "${folder}")
  foreach(name IN LISTS ARGN)
    execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
    string(REGEX MATCH "^[^:]+" package "${owner}")
    if(EXISTS "/usr/share/doc/${package}/copyright")
      file(COPY_FILE "/usr/share/doc/${package}/copyright" "${folder}/${package}")
    else()
      message(WARNING "No licence of ${name} was found. Add it before you publish this archive.")
    endif()
  endforeach()
endfunction()
