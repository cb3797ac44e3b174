cmake_minimum_required(VERSION 3.25)
project(cascaded VERSION 0.1.0 LANGUAGES C CXX)

option(CASCADE_BUILD_SERVICE "Build the server and the client beside libcascade" ON)
option(CASCADE_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Without contraction into fused multiply-adds, every instruction set rounds alike.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffp-contract=off)
add_link_options(LINKER:--as-needed)

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/core/cmake)
find_package(absl CONFIG REQUIRED)
find_package(OpenCV MODULE REQUIRED COMPONENTS core imgproc)

add_subdirectory(core)
if(CASCADE_BUILD_SERVICE)
  add_subdirectory(proto)
  add_subdirectory(client)
  add_subdirectory(server)
  set_target_properties(cascaded cascadectl PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
  install(TARGETS cascade cascaded cascadectl LIBRARY DESTINATION lib)
endif()
if(CASCADE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
