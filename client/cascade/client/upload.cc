#include "cascade/client/upload.h"

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <future>
#include <mutex>
#include <vector>

#include <absl/container/flat_hash_set.h>
#include <absl/strings/str_cat.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/files.h"
#include "cascade/dataset/load.h"
#include "cascade/wire/dataset.h"
#include "cascade/wire/digest.h"
#include "cascade/wire/limits.h"

namespace cascade::client {
namespace {

// While one sender waits for the server, the others read and hash.
constexpr int kSenders = 3;
constexpr size_t kBatchBytes = 4 << 20;
constexpr size_t kBatchChunks = 2000;

using Digests = google::protobuf::RepeatedPtrField<std::string>;
using File = std::unique_ptr<FILE, decltype([](FILE* file) { std::fclose(file); })>;

// Adds up the senders' progress.
class Tally {
 public:
  Tally(int64_t files, const UploadOptions& options) : total_{.files = files}, options_(options) {}

  void Add(const UploadProgress& more) {
    const std::lock_guard lock(mutex_);
    total_.files_read += more.files_read;
    total_.bytes_read += more.bytes_read;
    total_.bytes_sent += more.bytes_sent;
    if (options_.on_progress) options_.on_progress(total_);
  }

 private:
  std::mutex mutex_;
  UploadProgress total_;
  const UploadOptions& options_;
};

// Packs chunks into calls. Each method appends the digests of what it is given.
class Sender {
 public:
  Sender(const Client& client, Tally* tally) : client_(client), tally_(tally) {}

  absl::Status AddBytes(std::string_view bytes, Digests& digests) {
    for (size_t start = 0; start < bytes.size(); start += wire::kMaxChunkBytes) {
      CASCADE_RETURN_IF_ERROR(AddChunk(bytes.substr(start, wire::kMaxChunkBytes), digests));
    }
    ++batch_.files_read;
    return absl::OkStatus();
  }

  absl::Status AddFile(const std::string& path, Digests& digests) {
    const File file(std::fopen(path.c_str(), "rbe"));
    if (file == nullptr) return absl::ErrnoToStatus(errno, path);
    buffer_.resize(wire::kMaxChunkBytes);
    int64_t total = 0;
    while (const size_t size = std::fread(buffer_.data(), 1, buffer_.size(), file.get())) {
      total += size;
      if (total > wire::kMaxItemBytes) {
        return absl::InvalidArgumentError(absl::StrCat(path, ": larger than the limit of 1 GiB"));
      }
      CASCADE_RETURN_IF_ERROR(AddChunk({buffer_.data(), size}, digests));
    }
    if (std::ferror(file.get()) != 0) return absl::ErrnoToStatus(errno, path);
    ++batch_.files_read;
    return absl::OkStatus();
  }

  absl::Status Flush() {
    if (!chunks_.empty()) CASCADE_RETURN_IF_ERROR(SendMissing());
    if (tally_ != nullptr) tally_->Add(batch_);
    batch_ = {};
    chunks_.clear();
    question_.Clear();
    return absl::OkStatus();
  }

 private:
  absl::Status AddChunk(std::string_view chunk, Digests& digests) {
    *digests.Add() = wire::Digest(chunk);
    question_.add_digests(*digests.rbegin());
    chunks_.emplace_back(chunk);
    batch_.bytes_read += chunk.size();
    const bool full = batch_.bytes_read >= int64_t{kBatchBytes} || chunks_.size() >= kBatchChunks;
    return full ? Flush() : absl::OkStatus();
  }

  absl::Status SendMissing() {
    CASCADE_ASSIGN_OR_RETURN(const auto answer, client_.FindMissingChunks(question_));
    absl::flat_hash_set<std::string> missing(answer.digests().begin(), answer.digests().end());
    v1::PutChunksRequest request;
    for (size_t i = 0; i < chunks_.size(); ++i) {
      if (missing.erase(question_.digests(i)) == 0) continue;
      batch_.bytes_sent += chunks_[i].size();
      request.add_chunks(std::move(chunks_[i]));
    }
    return request.chunks().empty() ? absl::OkStatus() : client_.PutChunks(request);
  }

  const Client& client_;
  Tally* tally_;
  std::string buffer_;
  std::vector<std::string> chunks_;
  v1::FindMissingChunksRequest question_;  // The digests of chunks_.
  UploadProgress batch_;
};

// Such a file is read a chunk at a time. Others may be label files that embed their image.
bool IsLargePlainFile(const Item& item) {
  std::error_code missing;
  return (item.kind == ItemKind::kVec || HasImageExtension(item.name)) &&
         std::filesystem::file_size(item.name, missing) > kBatchBytes && !missing;
}

absl::StatusOr<v1::Manifest> SendFiles(const Client& client, const Dataset& dataset,
                                       const UploadOptions& options) {
  v1::Manifest manifest;
  for (const Item& item : dataset.items) *manifest.add_items() = wire::ToProto(item);

  const size_t count = dataset.items.size();
  Tally tally(count, options);
  std::atomic<size_t> next = 0;
  const auto send = [&]() -> absl::Status {
    Sender sender(client, &tally);
    for (size_t i = next++; i < count; i = next++) {
      Digests& digests = *manifest.mutable_items(i)->mutable_chunks();
      const Item& item = dataset.items[i];
      if (!options.read && IsLargePlainFile(item)) {
        CASCADE_RETURN_IF_ERROR(sender.AddFile(item.name, digests));
      } else {
        CASCADE_ASSIGN_OR_RETURN(const std::string bytes,
                                 options.read ? options.read(i) : ReadItemFile(item));
        CASCADE_RETURN_IF_ERROR(sender.AddBytes(bytes, digests));
      }
    }
    return sender.Flush();
  };
  std::future<absl::Status> senders[kSenders];
  for (std::future<absl::Status>& sender : senders) {
    sender = std::async(std::launch::async, [&] {
      absl::Status status = send();
      if (!status.ok()) next = count;
      return status;
    });
  }
  absl::Status status;
  for (std::future<absl::Status>& sender : senders) status.Update(sender.get());
  if (!status.ok()) return status;
  return manifest;
}

}  // namespace

absl::StatusOr<v1::Dataset> UploadDataset(const Client& client, const Dataset& dataset,
                                          const UploadOptions& options) {
  CASCADE_ASSIGN_OR_RETURN(const v1::Manifest manifest, SendFiles(client, dataset, options));
  v1::CreateDatasetRequest request;
  request.set_base(options.base);
  Sender sender(client, nullptr);
  CASCADE_RETURN_IF_ERROR(
      sender.AddBytes(manifest.SerializeAsString(), *request.mutable_manifest_chunks()));
  CASCADE_RETURN_IF_ERROR(sender.Flush());
  CASCADE_ASSIGN_OR_RETURN(const auto response, client.CreateDataset(request));
  return response.dataset();
}

}  // namespace cascade::client
