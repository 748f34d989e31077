# Run by CPack before it packs. It copies the shared libraries that gm needs into the .tar.gz, with their licences, so
# that gm runs wherever the C and C++ run-time libraries are. A .deb names them as its dependencies instead.
include("${CMAKE_CURRENT_LIST_DIR}/Licences.cmake")

set(prefix "${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}")
set(gm "${prefix}/${CPACK_GRAPHMATCH_BINDIR}/gm")
if(NOT CPACK_GENERATOR STREQUAL "TGZ" OR NOT EXISTS "${gm}")
  return()
endif()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${gm}" RESOLVED_DEPENDENCIES_VAR libraries
  PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|dl|gcc_s|m|pthread|rt|stdc\\+\\+)\\.so")
list(FILTER libraries EXCLUDE REGEX "/libgraphmatch[^/]*$")

set(bundle "${prefix}/${CPACK_GRAPHMATCH_BUNDLEDIR}")
file(MAKE_DIRECTORY "${bundle}")
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME name)
  file(COPY_FILE "${library}" "${bundle}/${name}")
  graphmatch_copy_licences("${bundle}/licences" "${name}")
endforeach()
graphmatch_copy_licences("${bundle}/licences" ${GRAPHMATCH_HEADER_LIBRARIES})
