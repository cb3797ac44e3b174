find_package(CLI11 CONFIG REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(PostgreSQL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)

set(CASCADE_OPENCV_DATA_DIR /usr/share/opencv4 CACHE PATH
  "The folder whose haarcascades and lbpcascades the server serves")

add_library(cascade_server STATIC
  access/endpoint.cc
  access/gate.cc
  access/policy.cc
  access/tokens.cc
  backend.cc
  detect/admission.cc
  detect/detector.cc
  jobs/evaluation_job.cc
  jobs/job_requests.cc
  jobs/job_runner.cc
  jobs/memory_limit.cc
  jobs/right_of_way.cc
  jobs/worker.cc
  jobs/worker_process.cc
  models/catalog.cc
  models/model_cache.cc
  models/model_folders.cc
  models/model_mirror.cc
  rpc/call.cc
  rpc/dataset_service.cc
  rpc/detection_service.cc
  rpc/model_service.cc
  rpc/reflection_service.cc
  rpc/rpc_server.cc
  rpc/training_service.cc
  server.cc
  store/chunks.cc
  store/data_folder.cc
  store/dataset_store.cc
  store/job_rows.cc
  store/job_store.cc
  store/model_store.cc
  store/postgres.cc
  store/postgres_connection.cc
  store/schema.cc
  store/sqlite.cc
  telemetry/log.cc
  telemetry/metrics.cc)
target_include_directories(cascade_server PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cascade_server
  PUBLIC cascade_wire
  PRIVATE OpenSSL::SSL PkgConfig::httplib PkgConfig::prometheus PostgreSQL::PostgreSQL
          SQLite::SQLite3 SQLiteCpp absl::cleanup absl::flat_hash_map absl::flat_hash_set
          absl::synchronization spdlog::spdlog)
target_compile_definitions(cascade_server PRIVATE
  CASCADE_OPENCV_DATA_DIR="${CASCADE_OPENCV_DATA_DIR}")
target_precompile_headers(cascade_server PRIVATE
  <condition_variable> <filesystem> <thread> <absl/status/statusor.h> <absl/strings/str_cat.h>
  <google/protobuf/generated_message_reflection.h> <google/protobuf/timestamp.pb.h>)
add_subdirectory(http)

add_executable(cascaded main.cc)
target_link_libraries(cascaded PRIVATE cascade_server CLI11::CLI11)
target_compile_definitions(cascaded PRIVATE CASCADE_VERSION="${PROJECT_VERSION}")
target_compile_options(cascaded PRIVATE -O1)  # The parser of flags is slow to optimise.

# The server and whatever links it. The rest stays as in a release, which ccache then has.
option(CASCADE_SANITIZE_THREADS "Build the server under ThreadSanitizer")
if(CASCADE_SANITIZE_THREADS)
  target_compile_options(cascade_server PUBLIC -fsanitize=thread -O0 -g1)
  # mold would export the symbols in spite of the script.
  target_link_options(cascade_server PUBLIC -fsanitize=thread -fuse-ld=bfd
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/tests/server/tsan.map)
endif()
