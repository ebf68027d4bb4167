cmake_minimum_required(VERSION 3.25)
project(function-host LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(heapwright 0.1 REQUIRED)
endif()

add_executable(function-host host.cpp function.cpp)
target_link_libraries(function-host PRIVATE heapwright::runtime)
