cmake_minimum_required(VERSION 3.25)
project(cascaded VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Object detection on a CPU with boosted cascades")

option(CASCADE_BUILD_SERVICE "Build the server and the client beside libcascade" ON)
option(CASCADE_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(CASCADE_INSTALL "Make the rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})

# Before 1.0, each minor version may change the layout of the public structs.
set(CASCADE_ABI ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Without contraction into fused multiply-adds, every instruction set rounds alike.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)  # A project that names no build type still wants a fast library.
endif()
add_link_options(LINKER:--as-needed)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/core/cmake)
find_package(absl CONFIG REQUIRED)
find_package(OpenCV MODULE REQUIRED COMPONENTS core imgproc)

add_subdirectory(core)
if(CASCADE_BUILD_SERVICE)
  add_subdirectory(proto)
  add_subdirectory(client)
  add_subdirectory(server)
endif()
if(CASCADE_INSTALL)
  add_subdirectory(deploy)
endif()
if(CASCADE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
