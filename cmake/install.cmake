# What `cmake --install` puts in place for find_package(detmetrics).

include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/detmetrics)
list(TRANSFORM detmetrics_libraries PREPEND detmetrics_ OUTPUT_VARIABLE targets)

install(DIRECTORY include/detmetrics TYPE INCLUDE)
install(TARGETS ${targets} EXPORT detmetrics)
install(EXPORT detmetrics NAMESPACE detmetrics:: FILE detmetricsTargets.cmake
        DESTINATION ${config_folder})

configure_file(cmake/detmetricsConfig.cmake.in detmetricsConfig.cmake @ONLY)
write_basic_package_version_file(detmetricsConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/detmetricsConfig.cmake
              ${PROJECT_BINARY_DIR}/detmetricsConfigVersion.cmake
        DESTINATION ${config_folder})

# For pkg-config: detmetrics is the core, and detmetrics-c the C interface with all that it links.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE up_to_prefix)
function(detmetrics_pkg_config name requires libraries)
  configure_file(cmake/detmetrics.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()
detmetrics_pkg_config(detmetrics eigen3 "")
if(DETMETRICS_IO)
  detmetrics_pkg_config(detmetrics-c "fmt pugixml yaml-cpp libutf8proc"
    "-ldetmetrics_c -ldetmetrics_io -lsimdjson -lstdc++ -lm")
endif()
