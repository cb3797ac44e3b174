#include "server/store/dataset_store.h"

#include <limits>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/text.h"
#include "cascade/v1/job.pb.h"
#include "cascade/wire/dataset.h"
#include "cascade/wire/digest.h"
#include "cascade/wire/limits.h"
#include "server/store/rows.h"

namespace cascade::server {
namespace {

constexpr size_t kNameDigits = 16;

absl::Status CheckCount(int chunks) {
  if (chunks <= wire::kMaxChunksPerCall) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("a call takes at most ", wire::kMaxChunksPerCall, " chunks"));
}

absl::Status MissingChunk(const std::string& owner) {
  return absl::FailedPreconditionError(
      absl::StrCat("a chunk of ", owner, " is not on the server: run the upload again"));
}

template <class Digests>
absl::StatusOr<std::string> JoinChunks(Transaction& sql, const Digests& digests, size_t max_bytes,
                                       const std::string& owner) {
  std::string bytes;
  for (const auto& digest : digests) {
    const auto row =
        sql.First("SELECT bytes FROM chunks JOIN chunk_bytes ON chunk = id WHERE digest = ?",
                  {Blob{{digest.data(), digest.size()}}});
    if (!row) return MissingChunk(owner);
    bytes += (*row)[0].bytes;
    if (bytes.size() > max_bytes) {
      return absl::InvalidArgumentError(
          absl::StrCat(owner, " is larger than the limit of ", max_bytes >> 20, " MiB"));
    }
  }
  return bytes;
}

// Makes the dataset a user of the chunks, which ends the upload's hold on them. Gives their size.
absl::StatusOr<int64_t> UseChunks(Transaction& sql, const std::string& dataset,
                                  const google::protobuf::RepeatedPtrField<std::string>& digests,
                                  const std::string& owner) {
  int64_t size = 0;
  for (const std::string& digest : digests) {
    const auto row = sql.First(
        "UPDATE chunks SET held_until = 0 WHERE digest = ? RETURNING size, id", {Blob{digest}});
    if (!row) return MissingChunk(owner);
    size += (*row)[0].number;
    sql.Run("INSERT INTO dataset_chunks VALUES (?, ?) ON CONFLICT DO NOTHING",
            {dataset, (*row)[1].number});
  }
  if (size <= wire::kMaxItemBytes) return size;
  return absl::InvalidArgumentError(absl::StrCat(owner, " is larger than the limit of 1 GiB"));
}

absl::StatusOr<v1::Dataset> Insert(Transaction& sql, const std::string& name,
                                   const v1::CreateDatasetRequest& request,
                                   const v1::Manifest& manifest) {
  const bool is_new = sql.First(
                             "INSERT INTO datasets VALUES (?, ?, ?) "
                             "ON CONFLICT DO NOTHING RETURNING 1",
                             {name, Blob{}, Blob{absl::StrJoin(request.manifest_chunks(), "")}})
                          .has_value();
  CASCADE_RETURN_IF_ERROR(UseChunks(sql, name, request.manifest_chunks(), "the manifest").status());
  v1::Dataset dataset;
  dataset.set_name(name);
  dataset.set_files(manifest.items_size());
  *dataset.mutable_create_time() = Now(sql);
  for (const v1::Item& item : manifest.items()) {
    CASCADE_ASSIGN_OR_RETURN(const int64_t size, UseChunks(sql, name, item.chunks(), item.name()));
    dataset.set_size_bytes(dataset.size_bytes() + size);
    dataset.set_objects(dataset.objects() + (item.kind() == v1::ITEM_KIND_CROP) +
                        std::ranges::count(item.objects(), false, &v1::Object::ignored));
  }
  if (!is_new) return FindDataset(sql, name);
  sql.Run("UPDATE datasets SET message = ? WHERE name = ?",
          {Blob{dataset.SerializeAsString()}, name});
  return dataset;
}

v1::Manifest Union(v1::Manifest base, const v1::Manifest& added) {
  const auto content = [](const v1::Item& item) { return absl::StrJoin(item.chunks(), ""); };
  absl::flat_hash_set<std::string> replaced;
  for (const v1::Item& item : added.items()) replaced.insert(content(item));
  v1::Manifest both;
  for (v1::Item& item : *base.mutable_items()) {
    if (!replaced.contains(content(item))) *both.add_items() = std::move(item);
  }
  both.MergeFrom(added);
  return both;
}

}  // namespace

absl::StatusOr<v1::Dataset> FindDataset(Transaction& sql, const std::string& name) {
  const auto row = sql.First("SELECT message FROM datasets WHERE name = ?", {name});
  if (row) return ParseStored<v1::Dataset>((*row)[0].bytes);
  return absl::NotFoundError(
      absl::StrCat("there is no dataset ", Quoted(name), ": see `cascadectl dataset list`"));
}

absl::StatusOr<v1::FindMissingChunksResponse> DatasetStore::FindMissing(
    const v1::FindMissingChunksRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckCount(request.digests_size()));
  v1::FindMissingChunksResponse missing;
  CASCADE_RETURN_IF_ERROR(database_.Transact(Access::kLazyWrite, [&](Transaction& sql) {
    for (const std::string& digest : request.digests()) {
      if (digest.size() != wire::kDigestBytes) {
        return absl::InvalidArgumentError("a digest is the 32 raw bytes of a SHA-256");
      }
      if (!sql.First("UPDATE chunks SET held_until = now_ms() + ? WHERE digest = ? RETURNING 1",
                     {grace_ms_, Blob{digest}})) {
        missing.add_digests(digest);
      }
    }
    return absl::OkStatus();
  }));
  return missing;
}

absl::Status DatasetStore::Put(const v1::PutChunksRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckCount(request.chunks_size()));
  std::vector<std::string> digests;
  for (const std::string& chunk : request.chunks()) {
    if (chunk.empty() || chunk.size() > wire::kMaxChunkBytes) {
      return absl::InvalidArgumentError("a chunk has from 1 byte to 1 MiB");
    }
    digests.push_back(wire::Digest(chunk));
  }
  return database_.Transact(Access::kLazyWrite, [&](Transaction& sql) {
    // In the transaction, or several uploads would each count on the same room.
    CASCADE_RETURN_IF_ERROR(database_.CheckRoom(request.ByteSizeLong()));
    for (size_t i = 0; i < digests.size(); ++i) {
      const std::string& chunk = request.chunks(i);
      const std::vector<Row> added = sql.Run(
          "INSERT INTO chunks (digest, size, held_until) VALUES (?, ?, now_ms() + ?) "
          "ON CONFLICT (digest) DO UPDATE SET held_until = excluded.held_until RETURNING id",
          {Blob{digests[i]}, std::ssize(chunk), grace_ms_});
      sql.Run("INSERT INTO chunk_bytes VALUES (?, ?) ON CONFLICT DO NOTHING",
              {added[0][0].number, Blob{chunk}});
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<v1::Dataset> DatasetStore::Create(const v1::CreateDatasetRequest& request) {
  CASCADE_RETURN_IF_ERROR(CheckCount(request.manifest_chunks_size()));
  CASCADE_ASSIGN_OR_RETURN(
      const std::string bytes, database_.Transact(Access::kRead, [&](Transaction& sql) {
        return JoinChunks(sql, request.manifest_chunks(), wire::kMaxManifestBytes, "the manifest");
      }));
  v1::Manifest manifest;
  if (!manifest.ParseFromString(bytes) || manifest.items().empty()) {
    return absl::InvalidArgumentError(
        "manifest_chunks must hold a Manifest with at least one item");
  }
  CASCADE_RETURN_IF_ERROR(wire::FromProto(manifest).status());
  if (!request.base().empty()) return Extend(request.base(), manifest);
  const std::string name = absl::BytesToHexString(wire::Digest(bytes)).substr(0, kNameDigits);
  return database_.Transact(Access::kWrite,
                            [&](Transaction& sql) { return Insert(sql, name, request, manifest); });
}

absl::StatusOr<v1::Dataset> DatasetStore::Extend(const std::string& base,
                                                 const v1::Manifest& added) {
  CASCADE_ASSIGN_OR_RETURN(v1::Manifest manifest, GetManifest(base));
  const std::string bytes = Union(std::move(manifest), added).SerializeAsString();
  v1::PutChunksRequest chunks;
  v1::CreateDatasetRequest request;
  for (size_t start = 0; start < bytes.size(); start += wire::kMaxChunkBytes) {
    chunks.add_chunks(bytes.substr(start, wire::kMaxChunkBytes));
    request.add_manifest_chunks(wire::Digest(*chunks.chunks().rbegin()));
  }
  CASCADE_RETURN_IF_ERROR(Put(chunks));
  return Create(request);
}

absl::StatusOr<v1::Dataset> DatasetStore::Get(const std::string& name) {
  return database_.Transact(Access::kRead,
                            [&](Transaction& sql) { return FindDataset(sql, name); });
}

absl::StatusOr<v1::ListDatasetsResponse> DatasetStore::List(
    const v1::ListDatasetsRequest& request) {
  CASCADE_ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  v1::ListDatasetsResponse page;
  CASCADE_RETURN_IF_ERROR(database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::Status {
    for (const Row& row :
         sql.Run("SELECT message FROM datasets WHERE name > ? ORDER BY name LIMIT ?",
                 {request.page_token(), size + 1})) {
      if (page.datasets_size() == size) {
        page.set_next_page_token(page.datasets(size - 1).name());
      } else {
        CASCADE_ASSIGN_OR_RETURN(*page.add_datasets(), ParseStored<v1::Dataset>(row[0].bytes));
      }
    }
    return absl::OkStatus();
  }));
  return page;
}

absl::Status DatasetStore::Delete(const std::string& name) {
  CASCADE_RETURN_IF_ERROR(database_.Transact(Access::kWrite, [&](Transaction& sql) {
    CASCADE_RETURN_IF_ERROR(FindDataset(sql, name).status());
    if (const auto job = sql.First("SELECT id FROM jobs WHERE state IN (?, ?) AND dataset = ?",
                                   {v1::JOB_STATE_QUEUED, v1::JOB_STATE_RUNNING, name})) {
      return absl::FailedPreconditionError(
          absl::StrCat("job ", (*job)[0].number, " needs this dataset: wait for it or cancel it"));
    }
    sql.Run("DELETE FROM datasets WHERE name = ?", {name});
    return absl::OkStatus();
  }));
  return CollectGarbage();
}

absl::StatusOr<v1::Manifest> DatasetStore::GetManifest(const std::string& name) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) -> absl::StatusOr<v1::Manifest> {
    CASCADE_RETURN_IF_ERROR(FindDataset(sql, name).status());
    const std::vector<Row> rows = sql.Run("SELECT manifest FROM datasets WHERE name = ?", {name});
    const auto digests = absl::StrSplit(rows[0][0].bytes, absl::ByLength(wire::kDigestBytes));
    CASCADE_ASSIGN_OR_RETURN(const std::string bytes,
                             JoinChunks(sql, digests, wire::kMaxManifestBytes, "the manifest"));
    return ParseStored<v1::Manifest>(bytes);
  });
}

absl::StatusOr<std::string> DatasetStore::ReadItem(const v1::Item& item) {
  return database_.Transact(Access::kRead, [&](Transaction& sql) {
    return JoinChunks(sql, item.chunks(), wire::kMaxItemBytes, item.name());
  });
}

absl::Status DatasetStore::CollectGarbage() {
  // A few at a time from the newest: their pages are the last of the file, so that cutting them
  // off at once moves nothing, and the list of free pages, which SQLite searches, stays short.
  constexpr int64_t kStart = std::numeric_limits<int64_t>::max();
  int64_t position = kStart;
  for (bool more = true; more;) {
    CASCADE_RETURN_IF_ERROR(database_.Transact(Access::kLazyWrite, [&](Transaction& sql) {
      const std::vector<Row> deleted = sql.Run(
          "DELETE FROM chunks WHERE id IN ("
          "  SELECT id FROM chunks WHERE id < ? AND held_until <= now_ms()"
          "    AND NOT EXISTS (SELECT 1 FROM dataset_chunks WHERE chunk = chunks.id)"
          "  ORDER BY id DESC LIMIT 64) RETURNING id",
          {position});
      for (const Row& row : deleted) position = std::min(position, row[0].number);
      more = !deleted.empty();
      return absl::OkStatus();
    }));
    CASCADE_RETURN_IF_ERROR(database_.DropFreePages());
  }
  return position == kStart ? absl::OkStatus() : database_.FoldLog();
}

}  // namespace cascade::server
