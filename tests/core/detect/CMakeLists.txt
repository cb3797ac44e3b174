target_sources(core_tests PRIVATE
  detect_test.cc group_test.cc hog_test.cc pyramid_test.cc random_models.cc reference.cc scanner_test.cc
  channels_test.cc margin_map_test.cc patches_test.cc stock_cascades_test.cc suppress_test.cc)

target_sources(core_tests PRIVATE patch_maps_test.cc)
set_source_files_properties(patches_test.cc TARGET_DIRECTORY core_tests PROPERTIES
  COMPILE_DEFINITIONS CASCADE_STORED_MODELS="${CMAKE_CURRENT_SOURCE_DIR}/models")
