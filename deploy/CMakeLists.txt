# What cmake --install and CPack lay out. The component "runtime" is the programs and what they load.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/cascade)
configure_package_config_file(cascade-config.cmake.in cascade-config.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(cascade-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/cascade-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/cascade-config-version.cmake
  DESTINATION ${package_dir})

install(TARGETS cascade EXPORT cascade-core
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT development
  FILE_SET HEADERS)
install(EXPORT cascade-core NAMESPACE cascade:: DESTINATION ${package_dir})
install(FILES ../README.md ../CHANGELOG.md TYPE DOC)
install(DIRECTORY ../docs TYPE DOC)

if(NOT CASCADE_BUILD_SERVICE)
  return()
endif()

# Relative, so that the installed tree works wherever it is put.
file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(cascaded cascadectl PROPERTIES INSTALL_RPATH $ORIGIN/${libraries})
set_target_properties(cascade_client_shared PROPERTIES INSTALL_RPATH $ORIGIN)

install(TARGETS cascaded cascadectl COMPONENT runtime)
install(TARGETS cascade_client_shared EXPORT cascade-client FILE_SET HEADERS FILE_SET generated)
install(EXPORT cascade-client NAMESPACE cascade:: DESTINATION ${package_dir})
install(DIRECTORY ../proto/cascade/v1 DESTINATION ${CMAKE_INSTALL_DATADIR}/cascade/proto/cascade)
install(FILES debian/cascaded.service DESTINATION lib/systemd/system)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The cascaded project")
  set(CPACK_PACKAGE_DESCRIPTION "A gRPC and HTTP server that runs and trains cascades, its command line,
and the C++ libraries with their headers.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS opencv-data)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libabsl-dev, libgrpc++-dev, libprotobuf-dev, protobuf-compiler-grpc")
  set(scripts postinst postrm prerm)
  list(TRANSFORM scripts PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scripts})
  include(CPack)
endif()
