#include "cascade/base/status_macros.h"
#include "cascadectl/command_list.h"
#include "cascadectl/output.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

absl::Status Health(Session& session) {
  CASCADE_ASSIGN_OR_RETURN(client::ClientOptions options, session.ClientOptions());
  if (!options.timeout) options.timeout = std::chrono::seconds(5);
  CASCADE_RETURN_IF_ERROR(client::Client(options).CheckHealth());
  Print(session.json() ? R"({"status":"SERVING"})" : "SERVING");
  return absl::OkStatus();
}

}  // namespace

void AddHealth(Commands& commands) {
  commands.push_back({"health", "Succeed if the server is serving", Health});
}

}  // namespace cascade::cli
