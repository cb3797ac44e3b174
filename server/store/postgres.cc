#include <condition_variable>
#include <mutex>
#include <thread>

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/wire/text.h"
#include "server/store/database.h"
#include "server/store/postgres_connection.h"
#include "server/store/schema.h"

namespace cascade::server {
namespace {

using Clock = std::chrono::steady_clock;
using Body = std::function<absl::Status(Transaction&)>;

// For how long a transaction that keeps losing to others is tried again.
constexpr std::chrono::seconds kConflictPatience(60);

// Whether it lost a race with another transaction, whose outcome it will see if it runs again.
bool IsConflict(const PostgresError& error) {
  return error.state.starts_with("40") ||  // A deadlock.
         error.state == "55P03" ||         // A long wait for a lock.
         error.state == "23503" ||         // A row that it refers to has gone, or the reverse.
         error.state == "23505";           // Its key was taken.
}

absl::Status StatusOf(const PostgresError& error) {
  const std::string cause = wire::ValidUtf8(error.what());
  if (error.state == "53100") {
    return absl::ResourceExhaustedError(
        "the database's disk is full: free some space there, or delete a dataset");
  }
  if (error.state == "22021" || error.state == "22P05") {
    return absl::InvalidArgumentError(absl::StrCat("the database cannot hold this name: ", cause));
  }
  // The connection, the server's resources, its operator, and a primary that became a standby.
  for (const char* passing : {"08", "53", "57", "25006", "25P03", "40", "55P03"}) {
    if (error.state.starts_with(passing)) {
      return absl::UnavailableError(absl::StrCat("the database is unavailable: ", cause));
    }
  }
  return absl::InternalError(absl::StrCat("the server's database failed: ", cause));
}

class Postgres final : public Database {
 public:
  Postgres(PostgresOptions options, bool outwait_outages)
      : options_(std::move(options)), outwait_outages_(outwait_outages) {}

  bool shared() const override { return true; }
  void Abandon() override { abandoned_ = true; }

  // PostgreSQL looks after its own disk.
  absl::Status CheckRoom(int64_t /*bytes*/) override { return absl::OkStatus(); }
  absl::Status DropFreePages() override { return absl::OkStatus(); }
  absl::Status FoldLog() override { return absl::OkStatus(); }

 private:
  using Connection = std::unique_ptr<PostgresConnection>;

  absl::Status RunTransaction(Access access, const Body& body) override {
    while (true) {
      absl::Status status = RunInTurn(access, body);
      if (!absl::IsUnavailable(status) || !outwait_outages_ || abandoned_) return status;
      std::this_thread::sleep_for(std::chrono::milliseconds(250));
    }
  }

  absl::Status RunInTurn(Access access, const Body& body) {
    std::unique_lock lock(mutex_);
    // Uploads leave a connection for the quick reads that detections wait for.
    const int most = options_.connections - (access == Access::kRead ? 0 : 1);
    if (!freed_.wait_for(lock, options_.patience, [&] { return busy_ < most; })) {
      return absl::UnavailableError("the database is unavailable: every connection is in use");
    }
    ++busy_;
    Connection connection;
    if (!idle_.empty()) {
      connection = std::move(idle_.back());
      idle_.pop_back();
    }
    lock.unlock();
    const absl::Cleanup give_back = [&] {
      if (connection != nullptr && !connection->Reset()) connection.reset();
      lock.lock();
      if (connection != nullptr) idle_.push_back(std::move(connection));
      --busy_;
      freed_.notify_all();
    };
    for (const Clock::time_point give_up = Clock::now() + kConflictPatience;;) {
      try {
        Begin(connection, access);
        CASCADE_RETURN_IF_ERROR(body(*connection));
        connection->Run("COMMIT");
        return absl::OkStatus();
      } catch (const PostgresError& error) {
        if (!IsConflict(error) || Clock::now() > give_up || abandoned_ || !connection->Reset()) {
          return StatusOf(error);
        }
      }
    }
  }

  // A lazy write is synced like any other: a lease that a crash undid would be given out twice.
  void Begin(Connection& connection, Access access) {
    if (abandoned_) throw PostgresError(PostgresError::kNoAnswer, "this server is stopping");
    const char* begin = access == Access::kRead ? "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
                                                : "BEGIN ISOLATION LEVEL READ COMMITTED";
    if (connection != nullptr) {
      try {
        connection->Run(begin);
        return;
      } catch (const PostgresError& error) {
        // Any other failure means that the session ended while it was idle, as in a restart.
        if (error.state == PostgresError::kNoAnswer) {
          DropIdle();
          throw;
        }
      }
    }
    connection = std::make_unique<PostgresConnection>(options_.url, options_.patience, abandoned_);
    connection->Run(begin);
  }

  // After a failover, each of them would be waited for in vain.
  void DropIdle() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
  }

  const PostgresOptions options_;
  const bool outwait_outages_;
  std::atomic<bool> abandoned_ = false;
  std::mutex mutex_;
  std::condition_variable freed_;
  int busy_ = 0;
  std::vector<Connection> idle_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> OpenPostgres(PostgresOptions options) {
  CASCADE_RETURN_IF_ERROR(CheckPostgresUrl(options.url));
  auto database = std::make_unique<Postgres>(std::move(options), /*outwait_outages=*/false);
  CASCADE_RETURN_IF_ERROR(database->Transact(Access::kWrite, [](Transaction& sql) {
    // Replicas that start together take turns. The key is "cascaded" in ASCII.
    sql.Run("SELECT pg_advisory_xact_lock(7161131753168725348)");
    return UpgradeSchema(sql);
  }));
  return database;
}

std::unique_ptr<Database> OpenPostgresToRead(PostgresOptions options) {
  return std::make_unique<Postgres>(std::move(options), /*outwait_outages=*/true);
}

}  // namespace cascade::server
