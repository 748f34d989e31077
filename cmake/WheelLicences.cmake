# cmake -DWHEEL=<folder> -P WheelLicences.cmake
# Adds the licences of the libraries that an unpacked wheel holds, beside the project's own.
include("${CMAKE_CURRENT_LIST_DIR}/Licences.cmake")

file(GLOB names RELATIVE "${WHEEL}/graphmatch.libs" "${WHEEL}/graphmatch.libs/*")
# auditwheel puts a hash in each name, as in libdeflate-7a207818.so.0.
list(TRANSFORM names REPLACE "-[0-9a-f]+\\." ".")
file(GLOB metadata "${WHEEL}/*.dist-info")
graphmatch_copy_licences("${metadata}/licenses" ${names} ${GRAPHMATCH_HEADER_LIBRARIES})
