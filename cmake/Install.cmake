# The installed package: the program, one shared library, and the headers of include/.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(rotund_shared SHARED)
target_link_libraries(rotund_shared PRIVATE rotund_objects)
add_library(rotund::rotund ALIAS rotund_shared)
# Before 1.0, a minor release may change the binary interface.
set_target_properties(rotund_shared PROPERTIES
  OUTPUT_NAME rotund EXPORT_NAME rotund
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(rotund_shared PUBLIC cxx_std_20)
target_include_directories(rotund_shared INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_options(rotund_shared PRIVATE
  "$<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map>")

install(DIRECTORY include/rotund DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/rotund")
write_basic_package_version_file(rotund-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(TARGETS rotund_cli)
install(TARGETS rotund_shared EXPORT rotund)
install(EXPORT rotund NAMESPACE rotund:: FILE rotund-targets.cmake DESTINATION "${package_folder}")
install(FILES cmake/rotund-config.cmake "${PROJECT_BINARY_DIR}/rotund-config-version.cmake"
        DESTINATION "${package_folder}")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ DEB)
  set(CPACK_PACKAGE_FILE_NAME "rotund-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}")
  set(CPACK_PACKAGE_CONTACT "The rotund authors")
  set(CPACK_PACKAGE_DESCRIPTION "The rotund program, and the C++ library with its headers.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION math)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()
