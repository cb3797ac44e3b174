add_executable(detect_bench detect_bench.cc)
target_link_libraries(detect_bench PRIVATE
  cascade test_support absl::flags absl::flags_parse absl::str_format
  OpenCV::core OpenCV::imgcodecs OpenCV::objdetect)
