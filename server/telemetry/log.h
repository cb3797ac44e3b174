#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace cascade::server {

enum class LogLevel { kInfo, kWarning, kError };

// Drops what is less grave.
void SetLogLevel(LogLevel level);

// Writes one logfmt line to stderr. Values are quoted and escaped as they need; empty ones are left
// out. Thread-safe.
void Log(LogLevel level, std::string_view event,
         std::initializer_list<std::pair<const char*, std::string>> fields = {});

}  // namespace cascade::server
