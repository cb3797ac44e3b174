find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)

add_executable(cascadectl
  bench.cc
  command.cc
  command_list.cc
  createsamples.cc
  dataset.cc
  dataset_inspect.cc
  detect.cc
  detect_flags.cc
  detect_output.cc
  evaluate.cc
  evaluation_display.cc
  explain.cc
  health.cc
  job.cc
  job_display.cc
  main.cc
  model.cc
  opencv_flags.cc
  output.cc
  sample_making.cc
  save.cc
  session.cc
  train.cc
  train_flags.cc
  traincascade.cc
  upload_display.cc)
target_link_libraries(cascadectl PRIVATE cascade_client CLI11::CLI11 nlohmann_json::nlohmann_json)
target_compile_definitions(cascadectl PRIVATE CASCADE_VERSION="${PROJECT_VERSION}")
target_precompile_headers(cascadectl PRIVATE
  <filesystem> <absl/status/statusor.h> <absl/strings/str_cat.h> <absl/strings/str_format.h>
  <google/protobuf/generated_message_reflection.h> <google/protobuf/message.h>
  <google/protobuf/timestamp.pb.h>)
# The work is done in the libraries, and the parser of flags is slow to optimise.
target_compile_options(cascadectl PRIVATE -O1)
