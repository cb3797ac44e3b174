#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace cascade::server {

// Each may do all that the ones before it may.
enum class Role { kAnyone, kDetect, kTrain, kAdmin };

// Bearer tokens and their roles. With none, everything is allowed. Only digests are kept, and no
// message ever holds a token. Thread-safe once filled.
class Tokens {
 public:
  absl::Status Add(Role role, std::string_view token);

  // Adds the lines "ROLE TOKEN" of a file, in which # starts a comment.
  absl::Status AddFile(const std::filesystem::path& path);

  bool empty() const { return entries_.empty(); }

  // `authorization` is the header's value. Fails with UNAUTHENTICATED or PERMISSION_DENIED.
  absl::Status Check(std::string_view authorization, Role needed) const;

 private:
  struct Entry {
    std::string digest;
    Role role;
  };

  std::vector<Entry> entries_;
};

// The token in the file, which is made first if it is missing, readable by its owner alone.
absl::StatusOr<std::string> ReadOrMakeToken(const std::filesystem::path& path);

}  // namespace cascade::server
