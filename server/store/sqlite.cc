#include <algorithm>
#include <mutex>
#include <unordered_map>

#include <SQLiteCpp/SQLiteCpp.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>
#include <sqlite3.h>

#include "cascade/base/status_macros.h"
#include "server/store/database.h"
#include "server/store/schema.h"

namespace cascade::server {
namespace {

namespace fs = std::filesystem;

constexpr char kFileName[] = "cascaded.db";
constexpr int kBusyTimeoutMs = 10'000;
constexpr size_t kMaxIdleReaders = 8;

constexpr char kNewFileSettings[] = R"(
  PRAGMA page_size = 16384;
  PRAGMA auto_vacuum = INCREMENTAL;
)";

// The log is copied into the database at 64 MiB at the latest. Its file then keeps 4 MiB, in which
// a deletion or the end of a job can be written even if other programs have filled the disk.
constexpr char kWriterSettings[] = R"(
  PRAGMA journal_mode = WAL;
  PRAGMA wal_autocheckpoint = 4096;
  PRAGMA journal_size_limit = 4194304;
  PRAGMA cache_size = -16384;
  PRAGMA secure_delete = OFF;
  PRAGMA foreign_keys = ON;
)";

absl::Status DiskFull() {
  return absl::ResourceExhaustedError(
      "the server's disk is full: free some space there, or delete a dataset");
}

template <class Body>
absl::Status Catching(const Body& body) {
  try {
    return body();
  } catch (const SQLite::Exception& error) {
    if (error.getErrorCode() == SQLITE_FULL) return DiskFull();
    return absl::InternalError(absl::StrCat("the server's database failed: ", error.what()));
  }
}

void NowMs(sqlite3_context* context, int /*count*/, sqlite3_value** /*values*/) {
  sqlite3_result_int64(context, absl::ToUnixMillis(absl::Now()));
}

class Connection final : public Transaction {
 public:
  Connection(const fs::path& file, int flags)
      : database_(file.native(), flags | SQLite::OPEN_NOMUTEX, kBusyTimeoutMs) {
    database_.createFunction("now_ms", 0, false, nullptr, NowMs);
  }

  std::vector<Row> Run(const char* sql, std::initializer_list<Parameter> values = {}) override {
    return Execute(Prepare(sql), values);
  }

  std::vector<std::vector<Row>> RunEach(const char* sql, std::span<const Values> batch) override {
    SQLite::Statement& statement = Prepare(sql);
    std::vector<std::vector<Row>> results;
    results.reserve(batch.size());
    for (const Values& values : batch) results.push_back(Execute(statement, values));
    return results;
  }

  absl::Status Transact(const char* begin, const std::function<absl::Status(Transaction&)>& body) {
    // Also where `body` throws. After a commit, or an error that undid it all, it does nothing.
    const auto roll_back = [](SQLite::Database* database) {
      if (sqlite3_get_autocommit(database->getHandle()) == 0) database->tryExec("ROLLBACK");
    };
    const std::unique_ptr<SQLite::Database, decltype(roll_back)> guard(&database_);
    Run(begin);
    CASCADE_RETURN_IF_ERROR(body(*this));
    Run("COMMIT");
    return absl::OkStatus();
  }

  void Script(const char* sql) { database_.exec(sql); }

 private:
  SQLite::Statement& Prepare(const char* sql) {
    if (const auto known = statements_.find(sql); known != statements_.end()) return known->second;
    // A writer has the whole database to itself.
    const std::string text = absl::StrReplaceAll(sql, {{" FOR UPDATE", ""}, {" SKIP LOCKED", ""}});
    return statements_.try_emplace(sql, database_, text).first->second;
  }

  static std::vector<Row> Execute(SQLite::Statement& statement, std::span<const Parameter> values) {
    statement.tryReset();
    int index = 0;
    for (const Parameter& value : values) Bind(statement, ++index, value);
    std::vector<Row> rows;
    while (statement.executeStep()) {
      Row& row = rows.emplace_back(statement.getColumnCount());
      for (size_t i = 0; i < row.size(); ++i) {
        const SQLite::Column column = statement.getColumn(i);
        if (column.isInteger()) {
          row[i].number = column.getInt64();
        } else {
          row[i].bytes = column.getString();
        }
      }
    }
    return rows;
  }

  static void Bind(SQLite::Statement& statement, int index, const Parameter& value) {
    if (const auto* number = std::get_if<int64_t>(&value)) {
      statement.bind(index, *number);
    } else if (const auto* text = std::get_if<std::string_view>(&value)) {
      statement.bind(index, std::string(*text));
    } else {
      const std::string_view bytes = std::get<Blob>(value).bytes;
      // A null pointer would be bound as NULL.
      statement.bindNoCopy(index, bytes.empty() ? "" : bytes.data(), bytes.size());
    }
  }

  SQLite::Database database_;
  std::unordered_map<const char*, SQLite::Statement> statements_;
};

class Sqlite final : public Database {
 public:
  explicit Sqlite(const fs::path& folder) : file_(fs::absolute(folder) / kFileName) {}

  absl::Status OpenWriter() {
    return Catching([&] {
      writer_ = std::make_unique<Connection>(file_, SQLite::OPEN_READWRITE | SQLite::OPEN_CREATE);
      if (writer_->Run("PRAGMA page_count")[0][0].number == 0) writer_->Script(kNewFileSettings);
      writer_->Script(kWriterSettings);
      return absl::OkStatus();
    });
  }

  absl::Status CheckRoom(int64_t bytes) override {
    std::error_code unknown;
    const fs::space_info disk = fs::space(file_.parent_path(), unknown);
    const uintmax_t log = fs::file_size(file_.native() + "-wal", unknown);
    // What is written to the log, and what is there already, is written once more.
    const uintmax_t needed =
        2 * bytes + (unknown ? 0 : log) + std::min<uintmax_t>(64 << 20, disk.capacity / 16);
    return disk.available < needed ? DiskFull() : absl::OkStatus();
  }

  absl::Status DropFreePages() override {
    return Catching([&] {
      // In steps, so that other writers get their turn.
      while (true) {
        const std::unique_lock lock = LockWriter();
        if (writer_->Run("PRAGMA freelist_count")[0][0].number == 0) return absl::OkStatus();
        writer_->Script("PRAGMA incremental_vacuum(64)");
        // Where the log's file cannot grow, each step must start at its beginning.
        if (!CheckRoom(0).ok()) writer_->Script("PRAGMA wal_checkpoint(RESTART)");
      }
    });
  }

  absl::Status FoldLog() override {
    return Catching([&] {
      const std::unique_lock lock = LockWriter();
      const bool was_long = writer_->Run("PRAGMA wal_checkpoint(PASSIVE)")[0][1].number > 1;
      // The next write starts the log afresh and cuts its file, so make one that changes nothing.
      if (was_long) writer_->Script("PRAGMA user_version = 0");
      return absl::OkStatus();
    });
  }

 private:
  // The turnstile keeps a thread that writes in a loop from starving one that waits.
  std::unique_lock<std::mutex> LockWriter() {
    const std::lock_guard next_in_line(turnstile_);
    return std::unique_lock(writer_mutex_);
  }

  absl::Status RunTransaction(Access access,
                              const std::function<absl::Status(Transaction&)>& body) override {
    return Catching([&] {
      if (access == Access::kRead) return Read(body);
      if (writer_ == nullptr) return absl::InternalError("the database is open only to be read");
      const std::unique_lock lock = LockWriter();
      writer_->Script(access == Access::kWrite ? "PRAGMA synchronous = FULL"
                                               : "PRAGMA synchronous = NORMAL");
      return writer_->Transact("BEGIN IMMEDIATE", body);
    });
  }

  absl::Status Read(const std::function<absl::Status(Transaction&)>& body) {
    std::unique_ptr<Connection> reader;
    if (const std::lock_guard lock(readers_mutex_); !idle_readers_.empty()) {
      reader = std::move(idle_readers_.back());
      idle_readers_.pop_back();
    }
    if (reader == nullptr) reader = std::make_unique<Connection>(file_, SQLite::OPEN_READONLY);
    absl::Status status = reader->Transact("BEGIN", body);
    const std::lock_guard lock(readers_mutex_);
    if (idle_readers_.size() < kMaxIdleReaders) idle_readers_.push_back(std::move(reader));
    return status;
  }

  const fs::path file_;
  std::mutex turnstile_;
  std::mutex writer_mutex_;
  std::unique_ptr<Connection> writer_;  // Closed last, when it folds the log into the database.
  std::mutex readers_mutex_;
  std::vector<std::unique_ptr<Connection>> idle_readers_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenSqlite(const fs::path& folder) {
  auto database = std::make_unique<Sqlite>(folder);
  CASCADE_RETURN_IF_ERROR(database->OpenWriter());
  CASCADE_RETURN_IF_ERROR(database->Transact(Access::kWrite, UpgradeSchema));
  return database;
}

std::unique_ptr<Database> OpenSqliteToRead(const fs::path& folder) {
  return std::make_unique<Sqlite>(folder);
}

}  // namespace cascade::server
