find_package(TBB CONFIG REQUIRED)

target_sources(cascade_objects PRIVATE cpu_quota.cc thread_pool.cc)
target_link_libraries(cascade_objects PUBLIC TBB::tbb)
