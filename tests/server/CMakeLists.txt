# The client library's tests join these, since they run a server in their own process.
add_executable(service_tests
  access_test.cc admission_test.cc concurrent_store_test.cc dataset_store_test.cc
  job_store_test.cc memory_limit_test.cc models_test.cc right_of_way_test.cc)
target_link_libraries(service_tests PRIVATE cascade_server test_support GTest::gmock_main)
target_precompile_headers(service_tests PRIVATE
  <gmock/gmock.h> <gtest/gtest.h> <absl/status/statusor.h> <filesystem> <future>
  <google/protobuf/generated_message_reflection.h> <google/protobuf/timestamp.pb.h>)
target_compile_options(service_tests PRIVATE -O0)
add_test(NAME service COMMAND service_tests --gtest_brief=1)
