add_executable(detect_bench detect_bench.cc)
target_link_libraries(detect_bench PRIVATE
  cascade test_support absl::flags absl::flags_parse absl::str_format
  OpenCV::core OpenCV::imgcodecs OpenCV::objdetect)

add_executable(patch_bench patch_bench.cc)
target_link_libraries(patch_bench PRIVATE
  cascade test_support absl::str_format OpenCV::core OpenCV::imgproc)

add_executable(read_bench read_bench.cc)
target_link_libraries(read_bench PRIVATE
  cascade test_support absl::str_format OpenCV::core OpenCV::imgcodecs OpenCV::objdetect)

if(CASCADE_BUILD_SERVICE)
  add_executable(serve_bench serve_bench.cc)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
  target_link_libraries(serve_bench PRIVATE cascade_client test_support PkgConfig::httplib)
endif()
