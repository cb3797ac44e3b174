#include "server/models/model_mirror.h"

#include <algorithm>

#include "cascade/base/status_macros.h"
#include "server/telemetry/log.h"

namespace cascade::server {
namespace {

// While the database answers, Find knows of every change that is older than this.
constexpr std::chrono::milliseconds kMaxAge(50);
constexpr std::chrono::milliseconds kIdlePoll(250);
// How long detections wait for a check, once, before they make do with the old copy.
constexpr std::chrono::milliseconds kPatience(500);

}  // namespace

absl::Status ModelMirror::Start() {
  CASCADE_RETURN_IF_ERROR(Check());
  follower_ = std::jthread([this](const std::stop_token& stop) { Follow(stop); });
  return absl::OkStatus();
}

absl::StatusOr<v1::Model> ModelMirror::Find(const std::string& reference) {
  const std::unique_lock lock = LockFresh();
  const v1::Model* version = index_.Find(reference);
  if (version == nullptr) return NoModel(reference);
  return *version;
}

void ModelMirror::AwaitReplicas() {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  wanted_ = true;
  wake_.notify_one();
  // A large version may take longer to load than detections would wait.
  checked_.wait_for(lock, 10 * kPatience, [&] { return as_of_ >= now; });
  lock.unlock();
  std::this_thread::sleep_until(now + kMaxAge);
}

bool ModelMirror::IsCurrent() {
  const std::unique_lock lock = LockFresh();
  return current_;
}

std::unique_lock<std::mutex> ModelMirror::LockFresh() {
  const Clock::time_point now = Clock::now();
  std::unique_lock lock(mutex_);
  // Early, so that under a steady load nobody waits.
  if (current_ && now - as_of_ > kMaxAge / 2) {
    wanted_ = true;
    wake_.notify_one();
    if (!checked_.wait_for(lock, kPatience, [&] { return !current_ || now - as_of_ <= kMaxAge; })) {
      current_ = false;
    }
  }
  return lock;
}

void ModelMirror::Follow(const std::stop_token& stop) {
  for (bool was_up = true; !stop.stop_requested();) {
    if (was_up && !to_load_.empty()) {
      LoadNext();
    } else {
      std::unique_lock lock(mutex_);
      wake_.wait_for(lock, stop, kIdlePoll, [&] { return wanted_; });
    }
    const absl::Status status = Check();
    if (status.ok() != was_up && !stop.stop_requested()) {
      Log(was_up ? LogLevel::kError : LogLevel::kWarning, was_up ? "database_down" : "database_up",
          {{"error", std::string(status.message())}});
    }
    was_up = status.ok();
  }
}

absl::Status ModelMirror::Check() {
  std::unique_lock lock(mutex_);
  wanted_ = false;
  const Clock::time_point start = Clock::now();
  lock.unlock();
  absl::StatusOr<std::optional<ModelIndex>> newer = store_.IndexUnlessAt(index_.changes);
  absl::Status status = newer.ok() && *newer ? Adopt(std::move(**newer)) : newer.status();
  lock.lock();
  if (status.ok()) as_of_ = start;
  current_ = status.ok();
  checked_.notify_all();
  return status;
}

absl::Status ModelMirror::Adopt(ModelIndex index) {
  // A name that is being served moves only once its new version is in memory, so that it stays in
  // service whenever the database fails.
  std::vector<std::pair<std::string, ServedModelPtr>> moved;
  std::vector<std::string> absent;
  for (const auto& [reference, name] : index.heads) {
    const v1::Model& version = index.versions.at(name);
    if (!cache_.Keeps(reference)) {
      absent.push_back(reference);
    } else if (const v1::Model* old = index_.Find(reference);
               old == nullptr || old->version() != version.version()) {
      const absl::StatusOr<ServedModelPtr> loaded = cache_.Load(name, version);
      if (absl::IsUnavailable(loaded.status())) return loaded.status();
      if (loaded.ok()) moved.emplace_back(reference, *loaded);
    }
  }
  std::ranges::sort(absent, {}, [&](const std::string& reference) {
    return index.Find(reference)->create_time().seconds();
  });
  to_load_ = std::move(absent);
  {
    const std::lock_guard lock(mutex_);
    std::swap(index_, index);
  }
  for (auto& [reference, model] : moved) cache_.Keep(reference, std::move(model));
  cache_.DropIf([&](const std::string& reference, const v1::Model&) {
    return index_.Find(reference) == nullptr;
  });
  return absl::OkStatus();
}

void ModelMirror::LoadNext() {
  const std::string reference = to_load_.back();
  if (const v1::Model& version = *index_.Find(reference); cache_.HasRoomFor(version)) {
    const absl::StatusOr<ServedModelPtr> loaded = cache_.Load(index_.heads.at(reference), version);
    if (absl::IsUnavailable(loaded.status())) return;
    if (loaded.ok()) cache_.Keep(reference, *loaded);
  }
  to_load_.pop_back();
}

}  // namespace cascade::server
