cmake_minimum_required(VERSION 3.16)
project(surefoot_sdk LANGUAGES CXX)

option(SUREFOOT_BUILD_EXAMPLES "Build the example server, which needs libcurl, and the benchmark" OFF)
option(SUREFOOT_BUILD_TESTS "Build the tests, which need doctest, libcurl and GCC or Clang" OFF)

find_package(Threads REQUIRED)
file(GLOB surefoot_sources CONFIGURE_DEPENDS src/*.cpp)

function(surefoot_add_core name)
  add_library(${name} STATIC ${surefoot_sources})
  target_include_directories(${name} PUBLIC ${surefoot_sdk_SOURCE_DIR}/include)
  target_compile_features(${name} PUBLIC cxx_std_17)
  target_link_libraries(${name} PUBLIC Threads::Threads)
endfunction()

if(SUREFOOT_BUILD_TESTS)
  set(CMAKE_CXX_STANDARD 17)
  set(CMAKE_CXX_EXTENSIONS OFF)
  add_compile_options(
    -fno-exceptions -fno-rtti -Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion
    -Wsign-conversion -Wdouble-promotion -Wold-style-cast -Wcast-qual -Wnon-virtual-dtor
    -Woverloaded-virtual -Wimplicit-fallthrough -Wformat=2 -Wundef)
endif()

surefoot_add_core(surefoot)
set_target_properties(surefoot PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(surefoot::surefoot ALIAS surefoot)

if(SUREFOOT_BUILD_EXAMPLES OR SUREFOOT_BUILD_TESTS)
  find_package(CURL 7.68 REQUIRED)
  add_library(surefoot_curl STATIC example/curl_transport.cpp)
  target_include_directories(surefoot_curl PUBLIC example include)
  target_compile_features(surefoot_curl PUBLIC cxx_std_17)
  target_link_libraries(surefoot_curl PUBLIC CURL::libcurl Threads::Threads)

  add_executable(surefoot_example example/game_server.cpp)
  target_link_libraries(surefoot_example PRIVATE surefoot surefoot_curl)

  add_executable(surefoot_bench bench/game_thread.cpp)
  target_include_directories(surefoot_bench PRIVATE src)
  target_link_libraries(surefoot_bench PRIVATE surefoot)
endif()

if(SUREFOOT_BUILD_TESTS)
  add_subdirectory(tests)
endif()
