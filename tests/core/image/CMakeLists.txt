target_sources(core_tests PRIVATE decode_test.cc draw_test.cc image_files.cc refusal_test.cc)
