#include "server/access/policy.h"

#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

// The defaults are on loopback.
bool IsPrivate(const std::optional<Endpoint>& port) { return !port || port->IsLoopback(); }

}  // namespace

absl::StatusOr<Tokens> TokensOf(const ServerOptions& options) {
  Tokens tokens;
  if (!options.tokens_file.empty()) CASCADE_RETURN_IF_ERROR(tokens.AddFile(options.tokens_file));
  if (options.admin_token) {
    if (const absl::Status added = tokens.Add(Role::kAdmin, *options.admin_token); !added.ok()) {
      return absl::InvalidArgumentError(absl::StrCat("CASCADED_TOKEN: ", added.message()));
    }
  }
  if (options.allow_anonymous && !tokens.empty()) {
    return absl::InvalidArgumentError("--allow-anonymous contradicts --tokens and CASCADED_TOKEN");
  }
  if (IsPrivate(options.listen) && IsPrivate(options.http)) return tokens;

  if (options.allow_anonymous) {
    Log(LogLevel::kWarning, "open_to_all",
        {{"message", "whoever reaches the port may do anything"}});
    return tokens;
  }
  if (tokens.empty() && !options.database_url.empty()) {
    return absl::FailedPreconditionError(
        "this server listens beyond loopback, and those that share a database must share their "
        "tokens: set CASCADED_TOKEN (`openssl rand -hex 32` makes one) or --tokens, or else "
        "--allow-anonymous");
  }
  if (tokens.empty()) {
    const std::filesystem::path file = std::filesystem::absolute(options.data_folder / "token");
    CASCADE_ASSIGN_OR_RETURN(const std::string token, ReadOrMakeToken(file));
    if (const absl::Status added = tokens.Add(Role::kAdmin, token); !added.ok()) {
      return absl::InvalidArgumentError(absl::StrCat(file.native(), ": ", added.message()));
    }
    Log(LogLevel::kWarning, "token_required",
        {{"message",
          absl::StrCat("clients need a token: export CASCADE_TOKEN=$(cat ", file.native(),
                       "), with `docker exec NAME` before cat for a container")}});
  }
  if (!options.tls.enabled()) {
    Log(LogLevel::kWarning, "no_tls",
        {{"message", "tokens and images cross the network unencrypted: see --tls-cert"}});
  }
  return tokens;
}

}  // namespace cascade::server
