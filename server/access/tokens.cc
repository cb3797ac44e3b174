#include "server/access/tokens.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <openssl/crypto.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/text.h"
#include "cascade/wire/digest.h"

namespace cascade::server {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMinTokenLength = 16;
constexpr const char* kRoleNames[] = {"anyone", "detect", "train", "admin"};

const char* Name(Role role) { return kRoleNames[static_cast<int>(role)]; }

absl::StatusOr<std::string> ReadText(const fs::path& path) {
  absl::StatusOr<std::string> text = ReadFile(path, 1 << 20);
  if (text.ok()) text = DecodeText(*std::move(text));
  if (text.ok()) return text;
  return absl::Status(text.status().code(),
                      absl::StrCat(path.native(), ": ", text.status().message()));
}

absl::Status AddLine(std::string_view line, Tokens& tokens) {
  const std::vector<std::string_view> words = SplitWords(line);
  if (words.size() == 2 || (words.size() > 2 && words[2].starts_with('#'))) {
    for (const Role role : {Role::kDetect, Role::kTrain, Role::kAdmin}) {
      if (absl::EqualsIgnoreCase(std::string(words[0]), Name(role)))
        return tokens.Add(role, words[1]);
    }
  }
  return absl::InvalidArgumentError("expected detect, train or admin, then a space and the token");
}

}  // namespace

absl::Status Tokens::Add(Role role, std::string_view token) {
  if (token.size() < kMinTokenLength || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a token needs at least ", kMinTokenLength,
                     " ASCII characters and no space; `openssl rand -hex 32` makes one"));
  }
  entries_.push_back({wire::Digest(token), role});
  return absl::OkStatus();
}

absl::Status Tokens::AddFile(const fs::path& path) {
  CASCADE_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  const size_t before = entries_.size();
  for (LineReader lines(text); lines.Next();) {
    if (const absl::Status status = AddLine(lines.line(), *this); !status.ok()) {
      return absl::InvalidArgumentError(
          absl::StrCat(path.native(), ":", lines.number(), ": ", status.message()));
    }
  }
  // Going on would leave open a server that was meant to be closed.
  if (entries_.size() == before) {
    return absl::InvalidArgumentError(absl::StrCat(path.native(), ": the file holds no token"));
  }
  return absl::OkStatus();
}

absl::Status Tokens::Check(std::string_view authorization, Role needed) const {
  if (empty() || needed == Role::kAnyone) return absl::OkStatus();
  const std::vector<std::string_view> words = SplitWords(authorization);
  if (words.size() != 2 || !absl::EqualsIgnoreCase(std::string(words[0]), "Bearer")) {
    return absl::UnauthenticatedError(
        "this server needs a token: set CASCADE_TOKEN, or send `authorization: Bearer TOKEN`");
  }
  const std::string digest = wire::Digest(words[1]);
  Role granted = Role::kAnyone;
  for (const Entry& entry : entries_) {
    const bool same = CRYPTO_memcmp(entry.digest.data(), digest.data(), digest.size()) == 0;
    granted = std::max(granted, same ? entry.role : Role::kAnyone);
  }
  if (granted >= needed) return absl::OkStatus();
  if (granted == Role::kAnyone) return absl::UnauthenticatedError("the token is not valid here");
  return absl::PermissionDeniedError(
      absl::StrCat("this needs the role ", Name(needed), ", and the token has ", Name(granted)));
}

absl::StatusOr<std::string> ReadOrMakeToken(const fs::path& path) {
  if (std::error_code unknown; !fs::exists(path, unknown)) {
    // mkstemp gives mode 0600 from the start, and the rename leaves no half-written token.
    std::string draft = path.native() + "-XXXXXX";
    const std::string line = wire::RandomHex(32) + "\n";
    const int file = mkstemp(draft.data());
    const bool made = file >= 0 && write(file, line.data(), line.size()) == std::ssize(line) &&
                      fsync(file) == 0 && rename(draft.c_str(), path.c_str()) == 0;
    const int error = errno;
    if (file >= 0) close(file);
    if (!made) return absl::ErrnoToStatus(error, absl::StrCat("cannot write ", path.native()));
  }
  CASCADE_ASSIGN_OR_RETURN(const std::string text, ReadText(path));
  return std::string(Trim(text));
}

}  // namespace cascade::server
