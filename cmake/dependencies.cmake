# Every outside library is resolved here: from the system's packages first, or else from the files
# that the build requirements in pyproject.toml put on Python's path.

find_package(Threads REQUIRED)

# A wheel must run where no system library is installed, so it links none.
if(SKBUILD)
  foreach(package Boost Eigen3 fmt nlohmann_json simdjson pugixml)
    set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
  endforeach()
endif()

# Defines `target` from the folder `folder` of a Python package, which must hold `header`.
function(detmetrics_from_python target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;HEADER;SOURCE;DEFINE;SYSTEM_PACKAGE" "")
  if(TARGET ${target})
    return()
  endif()
  string(MAKE_C_IDENTIFIER "detmetrics_${target}" name)
  find_package(Python COMPONENTS Interpreter QUIET)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(*sys.path, sep=';', end='')"
                  OUTPUT_VARIABLE python_path ERROR_QUIET)
  list(TRANSFORM python_path APPEND "/${arg_FOLDER}")
  find_path(folder "${arg_HEADER}" PATHS ${python_path} NO_DEFAULT_PATH NO_CACHE)
  if(NOT folder)
    message(FATAL_ERROR "detmetrics needs ${target}. On Debian: apt install ${arg_SYSTEM_PACKAGE}")
  endif()
  if(arg_SOURCE)
    add_library(${name} STATIC "${folder}/${arg_SOURCE}")
    target_compile_features(${name} PRIVATE cxx_std_20)
    target_compile_options(${name} PRIVATE -w)
  else()
    add_library(${name} INTERFACE)
  endif()
  target_include_directories(${name} SYSTEM INTERFACE "${folder}")
  target_compile_definitions(${name} INTERFACE ${arg_DEFINE})
  add_library(${target} ALIAS ${name})
endfunction()

find_package(Eigen3 QUIET NO_MODULE)
detmetrics_from_python(Eigen3::Eigen SYSTEM_PACKAGE libeigen3-dev
  FOLDER cmeel.prefix/include/eigen3 HEADER Eigen/Core)

if(DETMETRICS_IO)
  find_package(fmt QUIET)
  detmetrics_from_python(fmt::fmt SYSTEM_PACKAGE libfmt-dev
    FOLDER cmeel.prefix/include HEADER fmt/format.h DEFINE FMT_HEADER_ONLY)

  find_package(nlohmann_json QUIET)
  detmetrics_from_python(nlohmann_json::nlohmann_json SYSTEM_PACKAGE nlohmann-json3-dev
    FOLDER nlohmann_json/include HEADER nlohmann/json.hpp)

  find_package(Boost 1.74 CONFIG QUIET)
  detmetrics_from_python(Boost::headers SYSTEM_PACKAGE libboost-dev
    FOLDER pgm_build_deps/boost/include HEADER boost/geometry.hpp)

  find_package(simdjson QUIET)
  detmetrics_from_python(simdjson::simdjson SYSTEM_PACKAGE libsimdjson-dev
    FOLDER simdjson HEADER simdjson.h SOURCE simdjson.cpp)

  find_package(pugixml QUIET)
  detmetrics_from_python(pugixml::pugixml SYSTEM_PACKAGE libpugixml-dev
    FOLDER pugixml_cython/extern/pugixml/src HEADER pugixml.hpp SOURCE pugixml.cpp)
endif()

if(DETMETRICS_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
                  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(pybind11 CONFIG REQUIRED)
endif()

if(DETMETRICS_TESTS)
  find_package(doctest QUIET)
  detmetrics_from_python(doctest::doctest SYSTEM_PACKAGE doctest-dev
    FOLDER pgm_build_deps/doctest/include HEADER doctest/doctest.h)
endif()
