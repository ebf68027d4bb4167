cmake_minimum_required(VERSION 3.25)
project(sticky LANGUAGES CXX)

# Inside heapwright's own build, the libraries are there already.
if(PROJECT_IS_TOP_LEVEL)
  find_package(heapwright 0.1 REQUIRED)
endif()

add_executable(sticky sticky.cpp)
target_link_libraries(sticky PRIVATE heapwright::report)
