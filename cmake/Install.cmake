# What `cmake --install` and CPack give: gm, the headers, the libraries, a CMake package and a pkg-config file.
include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/graphmatch")
set(bundle_dir "${CMAKE_INSTALL_LIBDIR}/graphmatch")

install(TARGETS graphmatch graphmatch_core EXPORT graphmatch)
install(DIRECTORY include/graphmatch TYPE INCLUDE)
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET gm)
  install(TARGETS gm)
  # gm looks for libraries in bundle_dir, which Bundle.cmake fills. An RPATH, unlike the newer RUNPATH, also serves the
  # libraries that those need in turn.
  # INSTALL_RPATH would pad the path of the built gm with empty entries, which mean the current folder.
  file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  file(CONFIGURE OUTPUT exports/search_path.rsp CONTENT "--disable-new-dtags -rpath $ORIGIN/@bin_to_lib@/graphmatch" @ONLY)
  target_link_options(gm PRIVATE "LINKER:@${PROJECT_BINARY_DIR}/exports/search_path.rsp")
endif()

# Shared libraries are found wherever the tree is moved.
if(BUILD_SHARED_LIBS)
  set_property(TARGET graphmatch APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
  if(TARGET gm)
    set_property(TARGET gm APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  endif()
endif()

install(EXPORT graphmatch NAMESPACE graphmatch:: FILE graphmatchTargets.cmake DESTINATION "${package_dir}")
configure_file(cmake/graphmatchConfig.cmake.in package/graphmatchConfig.cmake @ONLY)
# A program that was written for one release builds with every later one.
write_basic_package_version_file(package/graphmatchConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/graphmatchConfig.cmake"
              "${PROJECT_BINARY_DIR}/package/graphmatchConfigVersion.cmake"
              cmake/FindDeflate.cmake
        DESTINATION "${package_dir}")

# A static library's own dependencies are always needed, with or without `pkg-config --static`.
string(REPLACE "::" "_" pc_requires "${GRAPHMATCH_ABSEIL}")
set(pc_libs -lgraphmatch)
if(NOT BUILD_SHARED_LIBS)
  list(APPEND pc_requires protobuf-lite zlib libdeflate)
  string(APPEND pc_libs " -lsimdjson -ldl")
endif()
list(JOIN pc_requires " " pc_requires)
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/graphmatch.pc.in package/graphmatch.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/graphmatch.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PRE_BUILD_SCRIPTS "${PROJECT_SOURCE_DIR}/cmake/Bundle.cmake")
  set(CPACK_GRAPHMATCH_BINDIR "${CMAKE_INSTALL_BINDIR}")
  set(CPACK_GRAPHMATCH_BUNDLEDIR "${bundle_dir}")
  set(CPACK_PACKAGE_CONTACT "The graphmatch project" CACHE STRING "The maintainer of the .deb")
  set(CPACK_PACKAGE_VENDOR graphmatch)
  set(CPACK_PACKAGE_DESCRIPTION "Views, matches and rewrites models of PyTorch, ONNX, TFLite, TensorFlow, Caffe and TNN.")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libabsl-dev, libdeflate-dev, libprotobuf-dev, libsimdjson-dev, zlib1g-dev")
  include(CPack)
endif()
