#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <unordered_map>

#include "server/store/database.h"

struct pg_conn;
struct pg_result;

namespace cascade::server {

// What a connection throws.
struct PostgresError : std::runtime_error {
  // SQLSTATEs for what goes wrong at this end.
  static constexpr char kCannotConnect[] = "08001";
  static constexpr char kConnectionLost[] = "08006";
  static constexpr char kNoAnswer[] = "08007";

  PostgresError(std::string sqlstate, const std::string& message)
      : std::runtime_error(message), state(std::move(sqlstate)) {}

  std::string state;  // Its SQLSTATE.
};

// Fails, without quoting it, unless libpq reads the URL as it is meant. Its own messages would
// show a password, or the part of one that it took for the host.
absl::Status CheckPostgresUrl(const std::string& url);

// One session with the server, which never waits for it without a limit. For one thread at a time.
class PostgresConnection final : public Transaction {
 public:
  // A wait ends when the server has been silent for `patience`, or `abandon` is set.
  PostgresConnection(const std::string& url, std::chrono::milliseconds patience,
                     const std::atomic<bool>& abandon);

  std::vector<Row> Run(const char* sql, std::initializer_list<Parameter> values = {}) override;
  std::vector<std::vector<Row>> RunEach(const char* sql, std::span<const Values> batch) override;

  // Ends a transaction, if there is one, and says whether the session can have another.
  bool Reset();

 private:
  using Result = std::unique_ptr<pg_result, void (*)(pg_result*)>;

  const std::string& Prepare(const char* sql, const Values& example);
  void Send(const std::string& statement, const Values& values);
  // Gives the results of all that was sent, or throws the first error among them.
  std::vector<std::vector<Row>> Collect();
  Result NextResult();
  void Check(bool succeeded) const;

  const std::unique_ptr<pg_conn, void (*)(pg_conn*)> connection_;
  const std::chrono::milliseconds patience_;
  const std::atomic<bool>& abandon_;
  std::unordered_map<const char*, std::string> statements_;
  bool in_step_ = true;  // No answer is outstanding.
};

}  // namespace cascade::server
