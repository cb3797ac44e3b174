#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

#include <absl/status/statusor.h>

// The seam between the stores and a database. Their SQL keeps to what SQLite and PostgreSQL share,
// with ? for parameters and now_ms() for the database's clock, in milliseconds since 1970.
// What a writer has read may change under it unless it says FOR UPDATE, which SQLite has no need of
// and leaves out.
namespace cascade::server {

struct Blob {
  std::string_view bytes;
};
using Parameter = std::variant<int64_t, std::string_view, Blob>;
using Values = std::vector<Parameter>;

// An integer column fills `number`, text or a blob fills `bytes`, and NULL neither.
struct Field {
  int64_t number = 0;
  std::string bytes;
};
using Row = std::vector<Field>;

// A failed statement throws, and Database turns that into the transaction's status.
class Transaction {
 public:
  virtual ~Transaction() = default;

  // `sql` is a literal: its prepared form is kept under its address.
  virtual std::vector<Row> Run(const char* sql, std::initializer_list<Parameter> values = {}) = 0;

  // Runs it with each of these in turn, for the price of one trip over the network.
  virtual std::vector<std::vector<Row>> RunEach(const char* sql, std::span<const Values> batch) = 0;

  std::optional<Row> First(const char* sql, std::initializer_list<Parameter> values = {}) {
    std::vector<Row> rows = Run(sql, values);
    if (rows.empty()) return std::nullopt;
    return std::move(rows.front());
  }
};

enum class Access {
  kRead,
  kWrite,  // On the disk when it returns.
  // Survives a crash of the process at once, and a power cut after the next kWrite or FoldLog.
  kLazyWrite,
};

// Thread-safe. Readers see one moment and wait for nobody.
class Database {
 public:
  virtual ~Database() = default;

  // Runs `body`, which returns a Status or a StatusOr, as one transaction. An error undoes it.
  // After a conflict with another writer `body` runs again, so it must leave no trace but its
  // result. UNAVAILABLE is a passing failure, after which a write may or may not have happened.
  template <class Body>
  auto Transact(Access access, const Body& body) {
    std::invoke_result_t<Body, Transaction&> result;
    const absl::Status status = RunTransaction(access, [&](Transaction& sql) {
      result = body(sql);
      if constexpr (std::is_same_v<decltype(result), absl::Status>) {
        return result;
      } else {
        return result.status();
      }
    });
    if (!status.ok()) result = status;
    return result;
  }

  // Whether other servers use it too, over a network that may fail.
  virtual bool shared() const { return false; }

  // From now on, nothing waits for the network: transactions that would fail with UNAVAILABLE.
  virtual void Abandon() {}

  // Fails with RESOURCE_EXHAUSTED if so many more bytes would leave no room to record jobs, or to
  // delete things.
  virtual absl::Status CheckRoom(int64_t bytes) = 0;

  // With FoldLog after it, gives the space of deleted rows back to the file system. It is cheap
  // enough for each step of a large deletion.
  virtual absl::Status DropFreePages() = 0;

  // Moves recent writes from the log to their place, which also makes lazy ones safe.
  virtual absl::Status FoldLog() = 0;

 private:
  virtual absl::Status RunTransaction(Access access,
                                      const std::function<absl::Status(Transaction&)>& body) = 0;
};

// Opens the database in a data folder, creating it if need be. Fails with FAILED_PRECONDITION if a
// later release wrote it.
absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const std::filesystem::path& folder);

// For a second process, beside the one that writes.
std::unique_ptr<Database> OpenSqliteToRead(const std::filesystem::path& folder);

struct PostgresOptions {
  std::string url;  // No error quotes its password.
  int connections = 8;
  // A server that is silent for so long counts as down.
  std::chrono::milliseconds patience{15'000};
};

// Like OpenSqlite, but the database itself must exist. Any number of processes may do so at once.
absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(PostgresOptions options);

// For a job's process. Instead of failing with UNAVAILABLE, it waits until the database is back.
std::unique_ptr<Database> OpenPostgresToRead(PostgresOptions options);

}  // namespace cascade::server
