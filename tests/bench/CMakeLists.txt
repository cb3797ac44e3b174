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

# dlib is mostly headers, so this compiles it, for this CPU. Only on request, as that is slow.
find_library(CASCADE_DLIB dlib)
if(CASCADE_DLIB)
  add_executable(dlib_bench EXCLUDE_FROM_ALL dlib_bench.cc)
  target_compile_options(dlib_bench PRIVATE -O3 -march=native)
  target_link_libraries(dlib_bench PRIVATE
    cascade test_support absl::str_format ${CASCADE_DLIB} blas lapack)
endif()
