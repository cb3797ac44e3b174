add_executable(core_tests)
target_link_libraries(core_tests PRIVATE
  cascade_objects test_support GTest::gmock_main OpenCV::imgcodecs OpenCV::objdetect)
target_precompile_headers(core_tests PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <absl/status/statusor.h> <opencv2/core.hpp> <filesystem> <random>)

add_subdirectory(base)
add_subdirectory(boost)
add_subdirectory(dataset)
add_subdirectory(detect)
add_subdirectory(eval)
add_subdirectory(image)
add_subdirectory(model)
add_subdirectory(report)
add_subdirectory(train)

# One process for all: loading OpenCV's codecs takes longer than most of these tests do.
add_test(NAME core COMMAND core_tests --gtest_brief=1)
