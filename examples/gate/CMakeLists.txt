# The gate as a CTest test: cmake -B build -DDATA=folder && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(detector_gate LANGUAGES NONE)

set(DATA "${PROJECT_SOURCE_DIR}/../birds" CACHE PATH "The folder of truth and detections")
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter)

enable_testing()
add_test(NAME detector_gate WORKING_DIRECTORY "${DATA}"
  COMMAND Python::Interpreter -m detmetrics compare truth.json baseline.json detections.json
          --rules "${PROJECT_SOURCE_DIR}/gate.toml" --by size --group-by plot --strict)
# An inconclusive comparison shows as skipped.
set_tests_properties(detector_gate PROPERTIES SKIP_RETURN_CODE 3)
