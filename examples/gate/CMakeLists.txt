# The gate as a CTest test, with no Python: cmake -B build && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.21)
project(detector_gate LANGUAGES CXX)

find_package(detmetrics REQUIRED)
add_executable(gate gate.cpp)
target_link_libraries(gate PRIVATE detmetrics::io)

enable_testing()
# To accept a new model, save its baseline: build/gate accepted.json
add_test(NAME detector_gate COMMAND gate "${PROJECT_SOURCE_DIR}/accepted.json" gate.xml)
