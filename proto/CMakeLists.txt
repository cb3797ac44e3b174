find_package(Protobuf MODULE REQUIRED GLOBAL)
find_package(gRPC CONFIG REQUIRED GLOBAL)
find_package(OpenSSL REQUIRED GLOBAL)
find_package(nlohmann_json CONFIG REQUIRED)
find_path(GRPC_PROTO_DIR grpc/health/v1/health.proto PATHS /usr/share/grpc-proto REQUIRED)

# Generates the code for the .proto files named, which lie below `root`, and adds it to `target`.
function(cascade_generate_protos target root)
  foreach(file IN LISTS ARGN)
    cmake_path(REMOVE_EXTENSION file OUTPUT_VARIABLE stem)
    set(stem ${CMAKE_CURRENT_BINARY_DIR}/generated/${stem})
    set(outputs ${stem}.pb.h ${stem}.pb.cc ${stem}.grpc.pb.h ${stem}.grpc.pb.cc)
    add_custom_command(OUTPUT ${outputs}
      COMMAND protobuf::protoc -I ${root} --cpp_out generated --grpc_out generated
              --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${root}/${file}
      DEPENDS ${root}/${file})
    target_sources(${target} PRIVATE ${outputs})
  endforeach()
endfunction()

file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_library(cascade_proto STATIC)
cascade_generate_protos(cascade_proto ${CMAKE_CURRENT_SOURCE_DIR}
  cascade/v1/dataset.proto cascade/v1/detection.proto cascade/v1/evaluation.proto
  cascade/v1/geometry.proto cascade/v1/job.proto cascade/v1/model.proto cascade/v1/training.proto)
cascade_generate_protos(cascade_proto ${GRPC_PROTO_DIR}
  grpc/health/v1/health.proto grpc/reflection/v1alpha/reflection.proto)
target_include_directories(cascade_proto SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(cascade_proto PUBLIC gRPC::grpc++ protobuf::libprotobuf)
target_precompile_headers(cascade_proto PRIVATE
  <google/protobuf/generated_message_reflection.h> <google/protobuf/wire_format.h>
  <grpcpp/grpcpp.h> <grpcpp/support/method_handler.h> <grpcpp/impl/codegen/proto_utils.h>
  <grpcpp/impl/codegen/server_callback_handlers.h>)
# No time is spent in generated code, but much in optimising it.
target_compile_options(cascade_proto PRIVATE -O1)

# What the server and the client both need in order to speak the API.
add_library(cascade_wire STATIC
  cascade/wire/dataset.cc cascade/wire/detection.cc cascade/wire/digest.cc
  cascade/wire/evaluation.cc cascade/wire/json.cc cascade/wire/names.cc cascade/wire/text.cc
  cascade/wire/training.cc)
target_include_directories(cascade_wire PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cascade_wire
  PUBLIC cascade cascade_proto absl::strings absl::str_format absl::time
  PRIVATE OpenSSL::Crypto nlohmann_json::nlohmann_json)
