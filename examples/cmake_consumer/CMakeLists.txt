# A project of its own that uses detmetrics: installed, or with -DDETMETRICS_SOURCE=path, from source.
cmake_minimum_required(VERSION 3.21)
project(detmetrics_consumer LANGUAGES C CXX)

if(DETMETRICS_SOURCE)
  add_subdirectory(${DETMETRICS_SOURCE} detmetrics EXCLUDE_FROM_ALL)
else()
  find_package(detmetrics REQUIRED)
endif()

foreach(example score_frames score_loop)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE detmetrics::core)
endforeach()

if(TARGET detmetrics::io)
  add_executable(score_files score_files.cpp)
  target_link_libraries(score_files PRIVATE detmetrics::io)

  # One source, as C99, as C++17, and as CUDA where there is nvcc.
  set(endings c cpp)
  include(CheckLanguage)
  check_language(CUDA)
  if(CMAKE_CUDA_COMPILER)
    enable_language(CUDA)
    list(APPEND endings cu)
  endif()
  foreach(ending IN LISTS endings)
    configure_file(score_in_c.c score.${ending} COPYONLY)
    add_executable(score_in_${ending} ${CMAKE_CURRENT_BINARY_DIR}/score.${ending})
    set_target_properties(score_in_${ending} PROPERTIES C_STANDARD 99 CXX_STANDARD 17 LINKER_LANGUAGE CXX)
    target_link_libraries(score_in_${ending} PRIVATE detmetrics::c)
  endforeach()
endif()
