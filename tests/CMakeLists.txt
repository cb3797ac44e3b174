find_package(GTest CONFIG REQUIRED)
# OpenCV's own decoder and detector are the tests' oracle; the product links neither.
find_package(OpenCV MODULE REQUIRED COMPONENTS imgcodecs objdetect)
include(GoogleTest)

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(test_support INTERFACE GTest::gmock)

add_subdirectory(${PROJECT_SOURCE_DIR}/docs/examples examples)
add_subdirectory(bench)
add_subdirectory(core)
add_subdirectory(fuzz)
if(CASCADE_BUILD_SERVICE)
  add_subdirectory(server)
  add_subdirectory(client)
  add_subdirectory(e2e)
endif()
