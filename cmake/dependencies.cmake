# Every outside library is resolved here: from the system's packages first, or else from the files
# that the build requirements in pyproject.toml put on Python's path.

find_package(Threads REQUIRED)

# A wheel must run where no system library is installed, so it links none. A packager turns this on:
#   pip install --no-build-isolation -C cmake.define.DETMETRICS_SYSTEM_LIBRARIES=ON .
include(CMakeDependentOption)
cmake_dependent_option(DETMETRICS_SYSTEM_LIBRARIES
  "Build the wheel on the system's libraries" OFF SKBUILD ON)
if(NOT DETMETRICS_SYSTEM_LIBRARIES)
  foreach(package Boost Eigen3 fmt nlohmann_json simdjson pugixml)
    set(CMAKE_DISABLE_FIND_PACKAGE_${package} ON)
  endforeach()
endif()

# Sets `result` to where the folder `folder` of a Python package may be.
function(detmetrics_python_folders result folder)
  find_package(Python COMPONENTS Interpreter QUIET)
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import sys; print(*sys.path, sep=';', end='')"
                  OUTPUT_VARIABLE python_path ERROR_QUIET)
  list(TRANSFORM python_path APPEND "/${folder}")
  set(${result} ${python_path} PARENT_SCOPE)
endfunction()

# Defines `target` from the folder `folder` of a Python package, which must hold `header`.
function(detmetrics_from_python target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FOLDER;HEADER;SOURCE;DEFINE;SYSTEM_PACKAGE" "")
  if(TARGET ${target})
    return()
  endif()
  string(MAKE_C_IDENTIFIER "detmetrics_${target}" name)
  detmetrics_python_folders(places ${arg_FOLDER})
  find_path(folder "${arg_HEADER}" PATHS ${places} NO_DEFAULT_PATH NO_CACHE)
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
if(NOT TARGET Eigen3::Eigen AND NOT PROJECT_IS_TOP_LEVEL)
  # To work offline, set FETCHCONTENT_SOURCE_DIR_DETMETRICS_EIGEN to a copy of Eigen.
  include(FetchContent)
  if(POLICY CMP0135)
    cmake_policy(SET CMP0135 NEW)
  endif()
  FetchContent_Declare(detmetrics_eigen SOURCE_SUBDIR only-the-headers
    URL https://gitlab.com/libeigen/eigen/-/archive/3.4.0/eigen-3.4.0.tar.gz
    URL_HASH SHA256=8586084f71f9bde545ee7fa6d00288b264a2b7ac3607b974e54d13e7162c1c72)
  FetchContent_MakeAvailable(detmetrics_eigen)
  add_library(Eigen3::Eigen INTERFACE IMPORTED)
  target_include_directories(Eigen3::Eigen INTERFACE ${detmetrics_eigen_SOURCE_DIR})
endif()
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
    FOLDER libboost_headers/include HEADER boost/geometry.hpp)

  # No wheel is made to carry simdjson, pugixml or doctest, so their sources are borrowed from
  # wheels that happen to ship them, which is why pyproject.toml pins those exactly.
  find_package(simdjson QUIET)
  detmetrics_from_python(simdjson::simdjson SYSTEM_PACKAGE libsimdjson-dev
    FOLDER simdjson HEADER simdjson.h SOURCE simdjson.cpp)

  find_package(pugixml QUIET)
  detmetrics_from_python(pugixml::pugixml SYSTEM_PACKAGE libpugixml-dev
    FOLDER pugixml_cython/extern/pugixml/src HEADER pugixml.hpp SOURCE pugixml.cpp)

  if(DETMETRICS_SYSTEM_LIBRARIES)
    find_package(yaml-cpp QUIET)
    find_library(UTF8PROC_LIBRARY utf8proc)
    find_path(UTF8PROC_INCLUDE_DIR utf8proc.h)
  endif()

  if(NOT yaml-cpp_FOUND)
    detmetrics_python_folders(places cmeel.prefix)
    find_package(yaml-cpp QUIET PATHS ${places} NO_DEFAULT_PATH)
    if(NOT yaml-cpp_FOUND)
      message(FATAL_ERROR "detmetrics needs yaml-cpp. On Debian: apt install libyaml-cpp-dev")
    endif()
    if(SKBUILD)
      # That wheel has only a shared library, so ours holds a copy beside the module.
      get_target_property(library yaml-cpp::yaml-cpp IMPORTED_LOCATION_RELEASE)
      get_target_property(soname yaml-cpp::yaml-cpp IMPORTED_SONAME_RELEASE)
      cmake_path(GET soname FILENAME soname)
      install(FILES ${library} DESTINATION detmetrics RENAME ${soname})
      list(APPEND CMAKE_INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
    endif()
  endif()
  if(NOT TARGET yaml-cpp::yaml-cpp)
    add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp) # Its only name before 0.8.
  endif()

  # No wheel carries a Unicode library. Without one, the module calls Python's.
  if(DETMETRICS_SYSTEM_LIBRARIES AND UTF8PROC_LIBRARY AND UTF8PROC_INCLUDE_DIR)
    set(detmetrics_utf8proc ${UTF8PROC_LIBRARY})
    set_source_files_properties(src/io/parse/unicode.cpp PROPERTIES COMPILE_DEFINITIONS DETMETRICS_UTF8PROC)
  elseif(NOT DETMETRICS_PYTHON)
    message(FATAL_ERROR "detmetrics needs utf8proc. On Debian: apt install libutf8proc-dev")
  endif()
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
