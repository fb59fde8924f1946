# detmetrics::runtime, with the native backend if ONNX Runtime is found (-Donnxruntime_ROOT=PREFIX).
# The wheel never has that backend: it drives the onnxruntime Python package instead.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/runtime/*.cpp)
list(FILTER sources EXCLUDE REGEX "/onnx\\.cpp$")
add_library(detmetrics_runtime STATIC ${sources})
target_include_directories(detmetrics_runtime PRIVATE src)
target_link_libraries(detmetrics_runtime PUBLIC detmetrics_io
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
list(APPEND detmetrics_libraries runtime)

option(DETMETRICS_EXAMPLES "Build examples/run_model, which needs ONNX Runtime and Magick++" OFF)
set(DETMETRICS_ONNXRUNTIME OFF)
if(NOT SKBUILD)
  find_package(onnxruntime 1.24 CONFIG QUIET)
endif()
if(onnxruntime_FOUND)
  set(DETMETRICS_ONNXRUNTIME ON)
  find_package(OpenSSL REQUIRED COMPONENTS Crypto)
  # Its own target keeps ONNX Runtime's headers from the other files, so they are not rebuilt.
  add_library(detmetrics_onnx OBJECT src/runtime/model/onnx.cpp)
  target_include_directories(detmetrics_onnx PRIVATE src)
  target_link_libraries(detmetrics_onnx
    PRIVATE detmetrics_core fmt::fmt onnxruntime::onnxruntime OpenSSL::Crypto)
  # conda-forge keeps the headers in the layout of ONNX Runtime's source tree.
  get_target_property(folders onnxruntime::onnxruntime INTERFACE_INCLUDE_DIRECTORIES)
  find_path(onnxruntime_headers onnxruntime_cxx_api.h
    HINTS ${folders} PATH_SUFFIXES core/session NO_CACHE REQUIRED)
  target_include_directories(detmetrics_onnx SYSTEM PRIVATE ${onnxruntime_headers})

  target_sources(detmetrics_runtime PRIVATE $<TARGET_OBJECTS:detmetrics_onnx>)
  target_link_libraries(detmetrics_runtime
    INTERFACE $<LINK_ONLY:onnxruntime::onnxruntime> $<LINK_ONLY:OpenSSL::Crypto>)
  # It may need the newer C++ library that lies beside it.
  target_link_options(detmetrics_runtime INTERFACE -L$<TARGET_FILE_DIR:onnxruntime::onnxruntime>)
  if(DETMETRICS_EXAMPLES)
    add_subdirectory(examples/run_model)
  endif()
elseif(onnxruntime_ROOT AND NOT SKBUILD)
  message(FATAL_ERROR "There is no ONNX Runtime 1.24 or newer under ${onnxruntime_ROOT}")
endif()
message(STATUS "detmetrics: native ONNX Runtime backend ${DETMETRICS_ONNXRUNTIME}")
