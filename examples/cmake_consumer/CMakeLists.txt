# A project of its own that uses detmetrics: installed, or with -DDETMETRICS_SOURCE=path, from source.
cmake_minimum_required(VERSION 3.21)
project(detmetrics_consumer LANGUAGES CXX)

if(DETMETRICS_SOURCE)
  add_subdirectory(${DETMETRICS_SOURCE} detmetrics EXCLUDE_FROM_ALL)
else()
  find_package(detmetrics 0.1 REQUIRED)
endif()

add_executable(score_frames score_frames.cpp)
target_link_libraries(score_frames PRIVATE detmetrics::core)

if(TARGET detmetrics::io)
  add_executable(score_files score_files.cpp)
  target_link_libraries(score_files PRIVATE detmetrics::io)
endif()
