# In a project of your own, add_subdirectory of this repository gives the same targets.
add_executable(example_detect_local detect_local.cc)
target_link_libraries(example_detect_local PRIVATE cascade::cascade)

if(CASCADE_BUILD_SERVICE)
  add_executable(example_detect_grpc detect_grpc.cc)
  target_link_libraries(example_detect_grpc PRIVATE cascade_proto)
endif()
