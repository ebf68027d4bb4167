heapwright_layer(hotspot USES sim gclog record)

# The program that `calibrate` times is part of the library.
find_package(Java 17 REQUIRED COMPONENTS Development)
set(class ${CMAKE_CURRENT_BINARY_DIR}/Calibration.class)
add_custom_command(
  OUTPUT ${class}
  COMMAND ${Java_JAVAC_EXECUTABLE} -J-Xmx256m -source 17 -target 17 -Xlint:all,-options -Werror
          -d ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/java/Calibration.java
  DEPENDS java/Calibration.java
  VERBATIM)
set_source_files_properties(calibration.cpp PROPERTIES
  OBJECT_DEPENDS ${class}
  COMPILE_DEFINITIONS "CALIBRATION_CLASS=\"${class}\"")
