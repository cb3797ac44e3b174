target_sources(service_tests PRIVATE client_test.cc wire_test.cc)
target_link_libraries(service_tests PRIVATE cascade_client)
