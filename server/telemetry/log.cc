#include "server/telemetry/log.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include "cascade/dataset/text.h"

namespace cascade::server {
namespace {

spdlog::logger& Logger() {
  static spdlog::logger logger = [] {
    spdlog::logger made("cascaded", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    made.set_pattern("time=%Y-%m-%dT%H:%M:%S.%eZ level=%l %v", spdlog::pattern_time_type::utc);
    return made;
  }();
  return logger;
}

spdlog::level::level_enum Convert(LogLevel level) {
  return static_cast<spdlog::level::level_enum>(spdlog::level::info + static_cast<int>(level));
}

}  // namespace

void SetLogLevel(LogLevel level) { Logger().set_level(Convert(level)); }

void Log(LogLevel level, std::string_view event,
         std::initializer_list<std::pair<const char*, std::string>> fields) {
  if (!Logger().should_log(Convert(level))) return;
  std::string line = "event=" + std::string(event);
  for (const auto& [key, value] : fields) {
    if (value.empty()) continue;
    const std::string text =
        absl::StrReplaceAll(Printable(value), {{"\\", "\\\\"}, {"\"", "\\\""}});
    const char* quote = text.find_first_of(" =\\") == std::string::npos ? "" : "\"";
    absl::StrAppend(&line, " ", key, "=", quote, text, quote);
  }
  Logger().log(Convert(level), line);
}

}  // namespace cascade::server
