add_library(cascade_client STATIC
  cascade/client/client.cc cascade/client/training.cc cascade/client/upload.cc)
target_include_directories(cascade_client PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cascade_client PUBLIC cascade_wire absl::flat_hash_set)

# For other projects: the client with the generated code, as one shared library. Our own programs
# link the parts statically, which starts faster.
add_library(cascade_client_shared SHARED
  $<TARGET_OBJECTS:cascade_client> $<TARGET_OBJECTS:cascade_wire> $<TARGET_OBJECTS:cascade_proto>)
add_library(cascade::client ALIAS cascade_client_shared)
target_link_libraries(cascade_client_shared
  PUBLIC cascade gRPC::grpc++ protobuf::libprotobuf PRIVATE cascade_client)
target_link_options(cascade_client_shared PRIVATE LINKER:--no-undefined)
set_target_properties(cascade_client_shared PROPERTIES
  OUTPUT_NAME cascade_client EXPORT_NAME client LINKER_LANGUAGE CXX
  VERSION ${PROJECT_VERSION} SOVERSION ${CASCADE_ABI})

set(api ${PROJECT_SOURCE_DIR}/proto)
set(generated ${PROJECT_BINARY_DIR}/proto/generated)
get_target_property(generated_headers cascade_proto SOURCES)
list(FILTER generated_headers INCLUDE REGEX "/cascade/v1/[^/]*\\.h$")
target_sources(cascade_client_shared INTERFACE
  FILE_SET HEADERS BASE_DIRS ${CMAKE_CURRENT_SOURCE_DIR} ${api} FILES
    cascade/client/client.h cascade/client/training.h cascade/client/upload.h
    ${api}/cascade/wire/detection.h ${api}/cascade/wire/evaluation.h ${api}/cascade/wire/training.h
  FILE_SET generated TYPE HEADERS BASE_DIRS ${generated} FILES ${generated_headers})

add_subdirectory(cascadectl)
