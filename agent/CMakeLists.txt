find_package(Java 17 REQUIRED COMPONENTS Development)
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac)
cmake_path(GET javac PARENT_PATH jdk_programs)
add_library(heapwright_jni INTERFACE)
target_include_directories(heapwright_jni SYSTEM INTERFACE ${jdk_programs}/../include ${jdk_programs}/../include/linux)

set(CMAKE_CXX_VISIBILITY_PRESET hidden)

file(GLOB sources CONFIGURE_DEPENDS classfile/*.cpp rewrite/*.cpp)
add_library(heapwright_rewriter STATIC ${sources})
target_include_directories(heapwright_rewriter PUBLIC .)
target_link_libraries(heapwright_rewriter PUBLIC heapwright::record)

if(HEAPWRIGHT_SANITIZE)
  return() # A JVM cannot load a library built so.
endif()

# The hooks become part of java.base, and of the library.
file(GLOB hooks CONFIGURE_DEPENDS java/java/lang/*.java)
set(classes ${CMAKE_CURRENT_BINARY_DIR}/classes)
set(hooks_class ${classes}/java/lang/HeapwrightHooks.class)
add_custom_command(
  OUTPUT ${hooks_class}
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-Xmx256m -source 17 -target 17 -Xlint:all,-options -Werror
          --patch-module java.base=${CMAKE_CURRENT_SOURCE_DIR}/java -d ${classes} ${hooks}
  DEPENDS ${hooks}
  VERBATIM)
set_source_files_properties(jvm/java_classes.cpp PROPERTIES
  OBJECT_DEPENDS ${hooks_class}
  COMPILE_DEFINITIONS "HOOKS_FOLDER=\"${classes}/java/lang\"")

file(GLOB sources CONFIGURE_DEPENDS jvm/*.cpp)
add_library(heapwright_agent MODULE ${sources})
target_link_libraries(heapwright_agent PRIVATE heapwright_rewriter heapwright_jni)
# It must not depend on, or lend symbols to, whichever C++ library a JDK brings.
target_link_options(heapwright_agent PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/jvm/exports.map,--as-needed,--no-undefined)
set_target_properties(heapwright_agent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heapwright)
add_dependencies(heapwright heapwright_agent)
install(TARGETS heapwright_agent LIBRARY DESTINATION lib/heapwright)
