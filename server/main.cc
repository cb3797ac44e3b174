#include <malloc.h>
#include <sys/stat.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>

#include <CLI/CLI.hpp>

#include "cascade/base/thread_pool.h"
#include "cascade/dataset/text.h"
#include "server/jobs/worker.h"
#include "server/server.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

namespace fs = std::filesystem;

constexpr int kFailure = 1;
constexpr int kWrongUsage = 2;

fs::path DefaultDataFolder() {
  if (const char* base = std::getenv("XDG_DATA_HOME"); base != nullptr && *base != '\0') {
    return fs::path(base) / "cascaded";
  }
  const char* home = std::getenv("HOME");
  return fs::path(home == nullptr ? "." : home) / ".local/share/cascaded";
}

template <class Target>
void AddEndpoint(CLI::App& app, const char* flag, Target& target, const char* help) {
  const auto parse = [flag, &target](const std::string& text) {
    const absl::StatusOr<Endpoint> endpoint = Endpoint::Parse(text);
    if (!endpoint.ok()) throw CLI::ValidationError(flag, std::string(endpoint.status().message()));
    target = *endpoint;
  };
  app.add_option_function<std::string>(flag, parse, help)->type_name("HOST:PORT");
}

CLI::Option* AddFile(CLI::App& app, const char* flag, fs::path& target, const char* help) {
  // An empty name, as from an unset variable, must not switch a protection off.
  return app
      .add_option_function<std::string>(
          flag, [&target](const std::string& text) { target = text; }, help)
      ->check(CLI::Validator(CLI::ExistingFile).description(""))
      ->type_name("FILE");
}

template <class Number>
CLI::Validator Between(Number low, Number high) {
  return CLI::Range(low, high).description("");
}

CLI::Option* AddSeconds(CLI::App& app, const char* flag, std::chrono::milliseconds& target,
                        const char* help) {
  const auto parse = [&target](double seconds) {
    target = std::chrono::milliseconds(static_cast<int>(1000 * seconds));
  };
  return app.add_option_function<double>(flag, parse, help)->type_name("SECONDS");
}

void AddSharingFlags(CLI::App& app, ServerOptions& options) {
  app.add_option("--database", options.database_url,
                 "Share models, datasets and jobs through postgresql://...")
      ->envname("CASCADED_DATABASE")
      // As from an unset variable. The server would quietly keep its data to itself.
      ->check([](const std::string& url) { return url.empty() ? "the URL is empty" : ""; })
      ->type_name("URL");
  const std::map<std::string, ServerRole> roles = {
      {"all", ServerRole::kAll}, {"serve", ServerRole::kServe}, {"train", ServerRole::kTrain}};
  app.add_option_function<std::string>(
         "--role", [roles, &options](const std::string& name) { options.role = roles.at(name); },
         "Only answer requests, or only run jobs. Default: all")
      ->check(CLI::IsMember(roles).description(""))
      ->type_name("all|serve|train");
  AddSeconds(app, "--lease", options.lease,
             "Another worker may take a job when this one is silent so long. Default: 15")
      ->check(Between(1.0, 600.0));
  AddSeconds(app, "--max-connection-age", options.max_connection_age,
             "Have gRPC clients reconnect so often, to find new replicas. Default: never")
      ->check(Between(0.1, 86'400.0));
}

void AddFlags(CLI::App& app, ServerOptions& options) {
  AddEndpoint(app, "--listen", options.listen, "For gRPC. Default: 127.0.0.1:50051");
  AddEndpoint(app, "--http", options.http,
              "For the console, JSON and /metrics. Default: 127.0.0.1:8080");
  app.add_option_function<std::string>(
         "--data-dir", [&](const std::string& text) { options.data_folder = text; },
         "For models, datasets and jobs. Default: ~/.local/share/cascaded")
      ->envname("CASCADED_DATA_DIR")
      ->type_name("DIR");
  AddSharingFlags(app, options);
  app.add_option_function<std::vector<std::string>>(
         "--models",
         [&](const auto& texts) { options.model_folders.assign(texts.begin(), texts.end()); },
         "Also serve the .xml files of this folder, as they change")
      ->type_name("DIR");
  app.add_option("--threads", options.threads,
                 "For decoding and scanning, and for a job. Default: the CPU quota")
      ->check(Between(1, 1024))
      ->type_name("N");
  app.add_option("--max-queue", options.max_queue, "Detections that may wait. Default: 64")
      ->check(Between(0, 10'000))
      ->type_name("N");
  app.add_option_function<size_t>(
         "--decode-memory", [&](size_t mebibytes) { options.max_decoded_bytes = mebibytes << 20; },
         "For the large images that are scanned at once. Default: 1024")
      ->check(Between(1, 1 << 20))
      ->type_name("MIB");

  AddFile(app, "--tokens", options.tokens_file, "Lines of `detect|train|admin TOKEN`");
  app.add_flag("--allow-anonymous", options.allow_anonymous, "Need no token beyond loopback");
  CLI::Option* certificate =
      AddFile(app, "--tls-cert", options.tls.certificate, "Serve both ports over TLS");
  certificate->needs(AddFile(app, "--tls-key", options.tls.key, "Its key")->needs(certificate));
  AddFile(app, "--tls-client-ca", options.tls.client_ca, "Admit only clients that this CA signed")
      ->needs(certificate);

  AddSeconds(app, "--drain-delay", options.drain_delay,
             "Serve on for so long after SIGTERM, reporting NOT_SERVING. Default: 0")
      ->check(Between(0.0, 600.0));
  const std::map<std::string, LogLevel> levels = {
      {"info", LogLevel::kInfo}, {"warning", LogLevel::kWarning}, {"error", LogLevel::kError}};
  app.add_option_function<std::string>(
         "--log-level", [levels](const std::string& name) { SetLogLevel(levels.at(name)); },
         "Default: info, which logs every request")
      ->check(CLI::IsMember(levels).description(""))
      ->type_name("info|warning|error");
}

int Fail(const std::string& message) {
  std::fprintf(stderr, "cascaded: %s\n", Printable(message).c_str());
  return kFailure;
}

int Main(int argc, char** argv) {
  if (argc > 1 && argv[1] == std::string_view(kWorkerFlag)) return WorkerMain({argv, argv + argc});

  ServerOptions options{.data_folder = DefaultDataFolder(), .threads = DefaultThreadCount()};
  if (const char* token = std::getenv("CASCADED_TOKEN")) options.admin_token = token;
  CLI::App app("Serves object detection and training over gRPC.", "cascaded");
  app.set_version_flag("--version", "cascaded " CASCADE_VERSION);
  app.footer("CASCADED_TOKEN, if set, is a token with the role admin.");
  app.get_formatter()->column_width(34);
  AddFlags(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }

  // Each request runs on another thread, and would fault its image into an arena of its own.
  mallopt(M_ARENA_MAX, options.threads + 1);
  // Blocked before any thread starts, so that only sigwait receives them.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  sigaddset(&stop_signals, SIGINT);
  sigaddset(&stop_signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);  // A limit on file size is then an error like a full disk.
  umask(S_IRWXG | S_IRWXO);       // The database holds users' photos.

  const auto server = Server::Start(options);
  if (!server.ok()) return Fail(std::string(server.status().message()));
  int received = 0;
  sigwait(&stop_signals, &received);
  return 0;
}

}  // namespace
}  // namespace cascade::server

int main(int argc, char** argv) {
  try {
    return cascade::server::Main(argc, argv);
  } catch (const std::exception& error) {
    return cascade::server::Fail(error.what());
  }
}
