find_package(doctest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_NO_EXCEPTIONS DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(test_main PRIVATE -O0)
target_include_directories(test_main PUBLIC ../src)
target_link_libraries(test_main PUBLIC doctest::doctest)

# These copies are unity builds, as Unreal makes them, and unoptimised, which compiles fastest.
function(add_sanitized_core name sanitizers)
  surefoot_add_core(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_compile_definitions(${name} PUBLIC _GLIBCXX_ASSERTIONS)
  target_compile_options(${name} PUBLIC -O0 -g1 -fsanitize=${sanitizers} -fno-sanitize-recover=all)
  target_link_options(${name} PUBLIC -fsanitize=${sanitizers})
endfunction()
add_sanitized_core(surefoot_address address,undefined)
add_sanitized_core(surefoot_thread thread)

add_executable(unit_tests answers_test.cpp delivery_test.cpp loss_test.cpp)
set_target_properties(unit_tests PROPERTIES UNITY_BUILD ON)
target_link_libraries(unit_tests PRIVATE surefoot_address test_main)

add_executable(thread_tests threads_test.cpp)
target_link_libraries(thread_tests PRIVATE surefoot_thread test_main)

# It replaces operator new, which the sanitizers do too.
add_executable(allocation_tests allocation_test.cpp)
target_compile_options(allocation_tests PRIVATE -O0)
target_link_libraries(allocation_tests PRIVATE surefoot test_main)

# The tests in sdk/python/tests drive it.
add_executable(probe probe.cpp)
target_link_libraries(probe PRIVATE surefoot_address surefoot_curl)
