add_library(cascade_client STATIC
  cascade/client/client.cc cascade/client/training.cc cascade/client/upload.cc)
add_library(cascade::client ALIAS cascade_client)
target_include_directories(cascade_client PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cascade_client PUBLIC cascade_wire absl::flat_hash_set)

add_subdirectory(cascadectl)
