#pragma once

#include <chrono>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <absl/container/flat_hash_map.h>

#include "server/store/database.h"

// The life of a chunk: an upload holds it, then datasets use it, and when neither does it is freed.
// Rows are locked in the order of their digests, so that uploads of the same files cannot deadlock.
namespace cascade::server {

// Of the chunks that exist, under the caller's own digests.
using ChunkSizes = absl::flat_hash_map<std::string_view, int64_t>;

// `chunks` has the bytes under their digests.
void AddChunks(Transaction& sql, const std::map<std::string, std::string_view>& chunks,
               std::chrono::milliseconds hold);

ChunkSizes HoldChunks(Transaction& sql, std::vector<std::string_view> digests,
                      std::chrono::milliseconds hold);

// Makes the dataset a user of the chunks, which ends the upload's hold on them.
ChunkSizes UseChunks(Transaction& sql, const std::string& dataset,
                     std::vector<std::string_view> digests);

// Frees the unused chunks whose hold has ended, or would end by `also_held_until`.
absl::Status FreeChunks(Database& database, int64_t also_held_until);

// Frees every unused chunk if none was added or held for so long. Once for each such spell.
absl::Status FreeChunksOfQuietUploads(Database& database, std::chrono::milliseconds hold,
                                      std::chrono::milliseconds quiet);

}  // namespace cascade::server
