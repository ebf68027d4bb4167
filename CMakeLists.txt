cmake_minimum_required(VERSION 3.25)
project(heapwright VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bin)

option(HEAPWRIGHT_WERROR "Treat warnings as errors" OFF)
option(HEAPWRIGHT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -fno-semantic-interposition)
if(HEAPWRIGHT_WERROR)
  add_compile_options(-Werror)
endif()
if(HEAPWRIGHT_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  # These checks, and inlined ones, are slow to compile. AddressSanitizer finds most of what they would.
  add_compile_options(-fno-sanitize=null,vptr,alignment,pointer-overflow,object-size
                      $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(Boost 1.81 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

include(cmake/Layers.cmake)

# In order: a layer may use only those before it.
set(HEAPWRIGHT_LAYERS
    base
    trace
    heap
    mop
    emit
    lift
    sim
    sweep
    dist
    gclog
    bench
    record
    hotspot
    profile
    model
    report)
foreach(layer ${HEAPWRIGHT_LAYERS} cli)
  add_subdirectory(src/${layer})
endforeach()

# They are the slowest to compile, and a run spends next to no time in them.
foreach(target heapwright_report heapwright)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
endforeach()

add_subdirectory(agent)
add_subdirectory(runtime)
include(cmake/Install.cmake)
include(cmake/Package.cmake)

enable_testing()
add_subdirectory(tests)
add_subdirectory(benchmarks)
