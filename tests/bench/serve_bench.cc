// Decodes and scans one photo in process and through Detect, StreamDetect and HTTP, and prints the
// median milliseconds of each. interface_bench.py starts the server, with one thread, and calls
// this.
//
//   serve_bench GRPC_HOST:PORT HTTP_HOST:PORT MODEL PHOTO
//
// The ways take turns, so that a slow spell of the machine meets all alike.

#include <httplib.h>

#include <algorithm>
#include <functional>
#include <vector>

#include <absl/strings/str_format.h>

#include "cascade/base/thread_pool.h"
#include "cascade/client/training.h"
#include "cascade/dataset/files.h"
#include "cascade/detect/detect.h"
#include "cascade/image/decode.h"
#include "cascade/model/xml.h"
#include "tests/bench/timing.h"
#include "tests/support/status.h"

namespace cascade {
namespace {

using test::Must;

constexpr size_t kLeastRounds = 5;
constexpr double kLeastMilliseconds = 1000;

struct Way {
  std::function<void()> run;
  std::vector<double> times;
};

void Run(const std::string& grpc, const std::string& http, const std::string& model,
         const std::string& photo) {
  const std::string bytes = Must(ReadFile(photo));
  const client::Client client({.server = grpc});
  const Scanner scanner(Must(ReadModelXml(Must(client::ExportModelXml(client, model)))));
  ThreadPool pool(1);
  const auto in_process = [&] {
    pool.Run([&] { Must(Detect(scanner, Must(DecodeImage(bytes, scanner.pixel_format())))); });
  };

  v1::DetectRequest request;
  request.add_models(model);
  request.mutable_image()->set_encoded(bytes);

  v1::StreamDetectRequest frame;
  *frame.mutable_frame() = request;
  const auto stream = client.StreamDetect();
  const auto through_stream = [&] {
    stream->Write(frame);
    const auto reply = stream->Read();
    if (!reply || !reply->result().has_response()) throw std::runtime_error("the stream failed");
  };

  httplib::Client web("http://" + http);
  web.set_keep_alive(true);
  web.set_tcp_nodelay(true);
  web.set_read_timeout(std::chrono::minutes(1));
  const auto through_http = [&] {
    const auto reply = web.Post("/v1/models/" + model + ":detect", bytes, "image/jpeg");
    if (!reply) throw std::runtime_error(httplib::to_string(reply.error()));
    if (reply->status != 200) throw std::runtime_error(reply->body);
  };

  Way ways[] = {
      {in_process}, {[&] { Must(client.Detect(request)); }}, {through_stream}, {through_http}};
  for (double spent = 0; ways[0].times.size() < kLeastRounds || spent < kLeastMilliseconds;) {
    for (Way& way : ways) spent += way.times.emplace_back(test::Milliseconds(way.run));
  }
  for (Way& way : ways) {
    std::ranges::sort(way.times);
    absl::PrintF("%.3f\n", way.times[way.times.size() / 2]);
  }
}

}  // namespace
}  // namespace cascade

int main(int argc, char** argv) try {
  if (argc != 5)
    throw std::runtime_error("usage: serve_bench GRPC_ADDRESS HTTP_ADDRESS MODEL PHOTO");
  cascade::Run(argv[1], argv[2], argv[3], argv[4]);
} catch (const std::exception& error) {
  absl::FPrintF(stderr, "%s\n", error.what());
  return 1;
}
