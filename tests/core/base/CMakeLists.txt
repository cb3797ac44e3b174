target_sources(core_tests PRIVATE cpu_quota_test.cc thread_pool_test.cc)
