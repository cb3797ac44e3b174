#pragma once

#include <span>
#include <string_view>

namespace cascade::server {

struct ConsoleFile {
  std::string_view name;  // "index.html"
  const char* content_type;
  std::string_view bytes;
};

// The files of server/http/console, which embed.cmake builds into the program.
std::span<const ConsoleFile> ConsoleFiles();

}  // namespace cascade::server
