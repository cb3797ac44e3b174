add_executable(detect_bench detect_bench.cc)
target_link_libraries(detect_bench PRIVATE
  cascade test_support absl::flags absl::flags_parse absl::str_format
  OpenCV::core OpenCV::imgcodecs OpenCV::objdetect)

add_executable(patch_bench patch_bench.cc)
target_link_libraries(patch_bench PRIVATE
  cascade test_support absl::str_format OpenCV::core OpenCV::imgproc)

if(CASCADE_BUILD_SERVICE)
  add_executable(serve_bench serve_bench.cc)
  target_link_libraries(serve_bench PRIVATE cascade_client test_support absl::cleanup)
  target_compile_definitions(serve_bench PRIVATE CASCADED_PATH="$<TARGET_FILE:cascaded>")
  add_dependencies(serve_bench cascaded)
endif()
