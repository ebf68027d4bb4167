# `make package`: a .deb of what `make install` gives.
set(CPACK_GENERATOR DEB)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The heapwright authors")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "answers GC questions from one recording of a Java program")
set(CPACK_PACKAGE_DESCRIPTION
    "heapwright records what a Java program does to its heap, on a stock JVM. From
the trace it sizes the heap, finds wasted memory, simulates collectors and makes
workloads for other runtimes.")
set(CPACK_DEBIAN_PACKAGE_SECTION devel)

# Depends holds the libraries that the binaries link to. The rest serves only some commands, and a JDK often comes from
# outside Debian.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "default-jdk-headless | java17-sdk-headless")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
    "openmpi-bin, nodejs, python3, golang-go, g++, cmake, pkg-config, libboost1.81-dev, libfmt-dev, libgc-dev, libxxhash-dev, libzstd-dev, nlohmann-json3-dev, zlib1g-dev")
include(CPack)
