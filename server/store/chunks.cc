#include "server/store/chunks.h"

#include <algorithm>
#include <limits>

#include "cascade/base/status_macros.h"

namespace cascade::server {
namespace {

constexpr size_t kStatementsAtOnce = 5000;

// Last in its transaction, since all uploads share the row.
void NoteUpload(Transaction& sql) {
  sql.Run(
      "INSERT INTO counters VALUES ('last upload', now_ms()) "
      "ON CONFLICT (name) DO UPDATE SET value = excluded.value");
}

// Runs `statement` with values(key) for each key, and calls found(key, row) where it gives a row.
template <class Key>
void RunForKeys(Transaction& sql, const char* statement, std::vector<Key> keys, const auto& values,
                const auto& found) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  for (size_t start = 0; start < keys.size(); start += kStatementsAtOnce) {
    std::vector<Values> batch(std::min(kStatementsAtOnce, keys.size() - start));
    for (size_t i = 0; i < batch.size(); ++i) batch[i] = values(keys[start + i]);
    const auto results = sql.RunEach(statement, batch);
    for (size_t i = 0; i < results.size(); ++i) {
      if (!results[i].empty()) found(keys[start + i], results[i].front());
    }
  }
}

}  // namespace

void AddChunks(Transaction& sql, const std::map<std::string, std::string_view>& chunks,
               std::chrono::milliseconds hold) {
  std::vector<Values> batch;
  batch.reserve(chunks.size());
  for (const auto& [digest, bytes] : chunks) {
    batch.push_back({Blob{digest}, std::ssize(bytes), hold.count()});
  }
  const auto ids = sql.RunEach(
      "INSERT INTO chunks (digest, size, held_until) VALUES (?, ?, now_ms() + ?) "
      "ON CONFLICT (digest) DO UPDATE SET held_until = excluded.held_until RETURNING id",
      batch);
  for (size_t i = 0; const auto& [digest, bytes] : chunks) {
    batch[i] = {ids[i][0][0].number, Blob{bytes}};
    ++i;
  }
  sql.RunEach("INSERT INTO chunk_bytes VALUES (?, ?) ON CONFLICT DO NOTHING", batch);
  NoteUpload(sql);
}

ChunkSizes HoldChunks(Transaction& sql, std::vector<std::string_view> digests,
                      std::chrono::milliseconds hold) {
  ChunkSizes sizes;
  RunForKeys(
      sql, "UPDATE chunks SET held_until = now_ms() + ? WHERE digest = ? RETURNING size",
      std::move(digests),
      [&](std::string_view digest) { return Values{hold.count(), Blob{digest}}; },
      [&](std::string_view digest, const Row& row) { sizes[digest] = row[0].number; });
  NoteUpload(sql);
  return sizes;
}

ChunkSizes UseChunks(Transaction& sql, const std::string& dataset,
                     std::vector<std::string_view> digests) {
  ChunkSizes sizes;
  std::vector<int64_t> ids;
  RunForKeys(
      sql, "UPDATE chunks SET held_until = 0 WHERE digest = ? RETURNING size, id",
      std::move(digests), [](std::string_view digest) { return Values{Blob{digest}}; },
      [&](std::string_view digest, const Row& row) {
        sizes[digest] = row[0].number;
        ids.push_back(row[1].number);
      });
  RunForKeys(
      sql, "INSERT INTO dataset_chunks VALUES (?, ?) ON CONFLICT DO NOTHING", std::move(ids),
      [&](int64_t id) { return Values{dataset, id}; }, [](int64_t, const Row&) {});
  return sizes;
}

absl::Status FreeChunks(Database& database, int64_t also_held_until) {
  // A few at a time from the newest: their pages are the last of the file, so that cutting them
  // off at once moves nothing, and the list of free pages, which SQLite searches, stays short.
  constexpr int64_t kStart = std::numeric_limits<int64_t>::max();
  int64_t position = kStart;
  const auto free_some = [&](Transaction& sql) -> absl::StatusOr<std::vector<Row>> {
    return sql.Run(
        "DELETE FROM chunks WHERE id IN ("
        "  SELECT id FROM chunks WHERE id < ? AND (held_until <= ? OR held_until <= now_ms())"
        "    AND NOT EXISTS (SELECT 1 FROM dataset_chunks WHERE chunk = chunks.id AND chunk < ?)"
        "  ORDER BY id DESC LIMIT 64 FOR UPDATE SKIP LOCKED) RETURNING id",
        {position, also_held_until, position});
  };
  for (bool more = true; more;) {
    CASCADE_ASSIGN_OR_RETURN(const auto freed, database.Transact(Access::kLazyWrite, free_some));
    for (const Row& row : freed) position = std::min(position, row[0].number);
    more = !freed.empty();
    CASCADE_RETURN_IF_ERROR(database.DropFreePages());
  }
  return position == kStart ? absl::OkStatus() : database.FoldLog();
}

absl::Status FreeChunksOfQuietUploads(Database& database, std::chrono::milliseconds hold,
                                      std::chrono::milliseconds quiet) {
  CASCADE_ASSIGN_OR_RETURN(
      const auto last,
      database.Transact(
          Access::kLazyWrite, [&](Transaction& sql) -> absl::StatusOr<std::vector<Row>> {
            return sql.Run(
                "DELETE FROM counters WHERE name = 'last upload' AND value + ? <= now_ms() "
                "RETURNING value",
                {quiet.count()});
          }));
  // An upload that starts meanwhile holds its chunks for longer than this.
  return last.empty() ? absl::OkStatus() : FreeChunks(database, last[0][0].number + hold.count());
}

}  // namespace cascade::server
