target_sources(core_tests PRIVATE
  files_test.cc formats_test.cc load_test.cc paths_test.cc vec_test.cc yolo_test.cc)
