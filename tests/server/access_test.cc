#include "server/access/endpoint.h"
#include "server/access/tokens.h"
#include "tests/support/status.h"
#include "tests/support/temp_dir.h"

namespace cascade::server {
namespace {

using absl::StatusCode;
using test::Fails;
using test::Must;

TEST(TokensTest, ARoleIncludesTheLowerOnes) {
  Tokens tokens;
  Must(tokens.Add(Role::kTrain, "0123456789abcdef"));
  Must(tokens.Check("Bearer 0123456789abcdef", Role::kDetect));
  Must(tokens.Check("bearer 0123456789abcdef", Role::kTrain));
  EXPECT_THAT(tokens.Check("Bearer 0123456789abcdef", Role::kAdmin),
              Fails(StatusCode::kPermissionDenied, "admin"));
  for (const char* header : {"", "Bearer", "Bearer ", "0123456789abcdef", "Bearer 0123456789abcde",
                             "Bearer 0123456789abcdef0", "Basic 0123456789abcdef"}) {
    EXPECT_THAT(tokens.Check(header, Role::kDetect), Fails(StatusCode::kUnauthenticated, "token"))
        << header;
  }
}

TEST(TokensTest, ReadsAFileAsWindowsSavesIt) {
  const test::TempDir folder;
  Tokens tokens;
  Must(tokens.AddFile(folder.Write("tokens",
                                   "\xEF\xBB\xBF# Ours\r\n\r\nAdmin\taaaaaaaaaaaaaaaa \r\n"
                                   "detect dddddddddddddddd  # the camera")));
  Must(tokens.Check("Bearer aaaaaaaaaaaaaaaa", Role::kAdmin));
  Must(tokens.Check("Bearer dddddddddddddddd", Role::kDetect));
}

TEST(TokensTest, ABadFileIsRefusedWithoutShowingItsTokens) {
  const test::TempDir folder;
  EXPECT_THAT(Tokens().AddFile(folder.Write("a", "# none yet\n")), test::IsInvalid("no token"));
  for (const char* line : {"secretsecretsecret", "secretsecretsecret admin", "admin secret"}) {
    const absl::Status status = Tokens().AddFile(folder.Write("b", std::string("\n") + line));
    EXPECT_THAT(status, test::IsInvalid("b:2:"));
    EXPECT_THAT(std::string(status.message()), testing::Not(testing::HasSubstr("secret")));
  }
}

TEST(TokensTest, MakesAPrivateTokenOnce) {
  namespace fs = std::filesystem;
  const test::TempDir folder;
  const fs::path file = folder.path() / "token";
  const std::string token = Must(ReadOrMakeToken(file));
  EXPECT_EQ(token.size(), 64);
  EXPECT_EQ(fs::status(file).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(Must(ReadOrMakeToken(file)), token);
  EXPECT_NE(Must(ReadOrMakeToken(folder.path() / "other")), token);
}

// These addresses are only classified; nothing listens on them or calls them.
TEST(EndpointTest, KnowsWhatOnlyThisMachineCanReach) {
  for (const char* text : {"127.0.0.1:1", "127.9.9.9:1", "[::1]:1", "localhost:1"}) {
    EXPECT_TRUE(Must(Endpoint::Parse(text)).IsLoopback()) << text;
  }
  for (const char* text : {"0.0.0.0:1", "[::]:1", "192.0.2.1:1", "[::ffff:0.0.0.0]:1"}) {
    EXPECT_FALSE(Must(Endpoint::Parse(text)).IsLoopback()) << text;
    EXPECT_EQ(Must(Endpoint::Parse(text)).ToString(), text);
  }
  for (const char* text : {"50051", ":50051", "localhost", "localhost:65536", "localhost:x"}) {
    EXPECT_THAT(Endpoint::Parse(text), test::IsInvalid("HOST:PORT")) << text;
  }
}

}  // namespace
}  // namespace cascade::server
