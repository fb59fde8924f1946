cmake_minimum_required(VERSION 3.21)
project(detmetrics VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Tells you how good your object detector really is")

# A subproject builds the readers only if their libraries are there, and installs nothing.
set(io_by_default ON)
if(NOT PROJECT_IS_TOP_LEVEL AND NOT DEFINED DETMETRICS_IO)
  find_library(UTF8PROC_LIBRARY utf8proc)
  foreach(package Boost fmt nlohmann_json pugixml simdjson yaml-cpp)
    find_package(${package} CONFIG QUIET)
    if(NOT ${package}_FOUND OR NOT UTF8PROC_LIBRARY)
      set(io_by_default OFF)
    endif()
  endforeach()
endif()
option(DETMETRICS_IO "Build detmetrics::io, the readers and reports" ${io_by_default})
option(DETMETRICS_INSTALL "Install the library" ${PROJECT_IS_TOP_LEVEL})
option(DETMETRICS_PYTHON "Build the Python module" OFF)
option(DETMETRICS_TESTS "Build the tests" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# Parsing Eigen, simdjson and pybind11 once for many files halves the time of a full build.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(DETMETRICS_PYTHON)
  set(CMAKE_CXX_VISIBILITY_PRESET hidden)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion)
  # GCC 12 sees overlaps that are not there inside std::string (its bug 105329).
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-restrict>)
endif()

add_library(detmetrics_core INTERFACE)
target_compile_features(detmetrics_core INTERFACE cxx_std_20)
set(public_headers
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_include_directories(detmetrics_core INTERFACE ${public_headers})
target_link_libraries(detmetrics_core INTERFACE Eigen3::Eigen Threads::Threads)
set(detmetrics_libraries core)

if(DETMETRICS_IO)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/io/*.cpp src/report/*.cpp)
  add_library(detmetrics_io STATIC ${sources})
  target_include_directories(detmetrics_io PRIVATE src)
  target_link_libraries(detmetrics_io PUBLIC detmetrics_core
    PRIVATE fmt::fmt nlohmann_json::nlohmann_json pugixml::pugixml simdjson::simdjson
            yaml-cpp::yaml-cpp ${detmetrics_utf8proc})
  target_link_libraries(detmetrics_io PRIVATE $<BUILD_INTERFACE:Boost::headers>)
  if(detmetrics_utf8proc)
    target_include_directories(detmetrics_io SYSTEM PRIVATE ${UTF8PROC_INCLUDE_DIR})
  endif()
  set_source_files_properties(src/io/formats/pictures/polygons.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  list(APPEND detmetrics_libraries io)
  include(cmake/runtime.cmake)
  if(NOT SKBUILD)
    add_library(detmetrics_c STATIC src/c/interface.cpp)
    target_include_directories(detmetrics_c PRIVATE src PUBLIC ${public_headers})
    target_link_libraries(detmetrics_c PRIVATE detmetrics_io)
    list(APPEND detmetrics_libraries c)
  endif()
  # GCC's checks for NaN in complex products, and its attempts to vectorise those, slow the FFT.
  set_source_files_properties(src/runtime/sound/spectrogram.cpp PROPERTIES COMPILE_OPTIONS
    "$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range;-fno-tree-vectorize>")
endif()

foreach(library IN LISTS detmetrics_libraries)
  add_library(detmetrics::${library} ALIAS detmetrics_${library})
  set_target_properties(detmetrics_${library} PROPERTIES EXPORT_NAME ${library})
endforeach()

if(DETMETRICS_PYTHON)
  add_subdirectory(python/bindings)
elseif(DETMETRICS_INSTALL)
  include(cmake/install.cmake)
endif()

if(DETMETRICS_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()
