# What `cmake --install` puts in place for find_package(detmetrics).

include(CMakePackageConfigHelpers)

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/detmetrics)
list(TRANSFORM detmetrics_libraries PREPEND detmetrics_ OUTPUT_VARIABLE targets)

install(DIRECTORY include/detmetrics TYPE INCLUDE)
install(TARGETS ${targets} EXPORT detmetrics)
install(EXPORT detmetrics NAMESPACE detmetrics:: FILE detmetricsTargets.cmake
        DESTINATION ${config_folder})

configure_file(cmake/detmetricsConfig.cmake.in detmetricsConfig.cmake @ONLY)
write_basic_package_version_file(detmetricsConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/detmetricsConfig.cmake
              ${PROJECT_BINARY_DIR}/detmetricsConfigVersion.cmake
        DESTINATION ${config_folder})
