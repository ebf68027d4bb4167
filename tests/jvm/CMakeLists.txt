# These tests run real JVMs: each JDK whose home is in HEAPWRIGHT_TEST_JDKS, which `make test` sets.
find_package(Java 17 REQUIRED COMPONENTS Development)

file(GLOB_RECURSE programs CONFIGURE_DEPENDS programs/*.java)
set(jar ${CMAKE_CURRENT_BINARY_DIR}/programs.jar)
set(in_utf8 ${CMAKE_COMMAND} -E env LC_ALL=C.UTF-8) # A class has an accent in its name, and so in that of its file.
add_custom_command(
  OUTPUT ${jar}
  COMMAND ${in_utf8} ${Java_JAVAC_EXECUTABLE} -J-Xmx256m -g -source 17 -target 17 -Xlint:-options
          -XDignore.symbol.file -encoding UTF-8 -d classes ${programs}
  COMMAND ${in_utf8} ${Java_JAR_EXECUTABLE} -J-Xmx256m --create --file ${jar}
          --manifest ${CMAKE_CURRENT_SOURCE_DIR}/programs/MANIFEST.MF -C classes .
  DEPENDS ${programs} programs/MANIFEST.MF
  VERBATIM)

add_library(heap_walk MODULE native/heap_walk.cpp native/workout.cpp)
target_link_libraries(heap_walk PRIVATE heapwright_jni)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(jvm_tests ${sources} ${jar})
add_dependencies(jvm_tests heapwright heap_walk)
target_include_directories(jvm_tests PRIVATE ..)
target_link_libraries(jvm_tests PRIVATE heapwright_rewriter GTest::gmock_main)
target_precompile_headers(jvm_tests PRIVATE <gmock/gmock.h>)
target_compile_options(jvm_tests PRIVATE -O1)
target_compile_definitions(jvm_tests PRIVATE
  HEAPWRIGHT_PROGRAM="$<TARGET_FILE:heapwright>"
  HEAP_WALK_LIBRARY="$<TARGET_FILE:heap_walk>"
  PROGRAMS_JAR="${jar}"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
gtest_discover_tests(jvm_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES LABELS jvm)
