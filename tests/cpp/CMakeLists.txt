add_compile_options("$<$<CXX_COMPILER_ID:Clang>:-Wno-unknown-warning-option;-Wno-c2y-extensions>")
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX fused_multiply_add)
add_executable(detmetrics_tests ${sources})
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
list(TRANSFORM detmetrics_libraries PREPEND detmetrics:: OUTPUT_VARIABLE libraries)
target_link_libraries(detmetrics_tests PRIVATE ${libraries} Boost::headers doctest::doctest)
target_include_directories(detmetrics_tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
# Under clang 22, doctest would name tests by their lines, which clash in a unity build.
target_compile_definitions(detmetrics_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  DOCTEST_COUNTER=__COUNTER__)
add_test(NAME detmetrics_tests COMMAND detmetrics_tests)

add_executable(fused_multiply_add fused_multiply_add.cpp)
target_link_libraries(fused_multiply_add PRIVATE detmetrics::core doctest::doctest)
target_include_directories(fused_multiply_add PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(fused_multiply_add PRIVATE -O3 -march=native -ffp-contract=fast)
add_test(NAME fused_multiply_add COMMAND fused_multiply_add)

# For tests/fuzz/run. Other builds only lint it.
add_library(fuzz_target OBJECT EXCLUDE_FROM_ALL ../fuzz/parsers.cpp)
target_link_libraries(fuzz_target PUBLIC ${libraries})
target_include_directories(fuzz_target PRIVATE ${PROJECT_SOURCE_DIR}/src)
if(DETMETRICS_FUZZ)
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_target)
  target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
