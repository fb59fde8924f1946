# On Debian: apt install libstb-dev libexif-dev. detmetrics must have been built with ONNX Runtime.
cmake_minimum_required(VERSION 3.21)
project(run_model LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(detmetrics 0.1 REQUIRED)
endif()
find_package(PkgConfig REQUIRED)
pkg_check_modules(pictures REQUIRED IMPORTED_TARGET stb libexif)

add_executable(run_model run_model.cpp)
target_link_libraries(run_model PRIVATE detmetrics::runtime PkgConfig::pictures)
