#include "cascade/train/checkpoint.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <nlohmann/json.hpp>

#include "cascade/model/xml.h"

namespace cascade {

// The names of these fields are part of the stored format.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RoundReport, hit_rate, false_alarm_rate)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StageReport, positives_kept, positives_consumed, negatives,
                                   windows_scanned, acceptance_ratio, rounds, seconds)

namespace {

using nlohmann::json;

constexpr int kVersion = 1;
constexpr size_t kChecksumDigits = 16;
constexpr size_t kOriginFields = 5;
constexpr size_t kHitFields = 4;

uint64_t Fnv1a(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100000001b3;
  return hash;
}

std::string Checksum(std::string_view bytes) { return absl::StrFormat("%016x", Fnv1a(bytes)); }

json MinerToJson(const MinerState& miner) {
  std::vector<int> origins;
  for (const auto& [photo, level, x, y] : miner.negatives) {
    origins.insert(origins.end(), {static_cast<int>(photo), level.width, level.height, x, y});
  }
  return {{"negatives", origins},
          {"next_photo", miner.next_photo},
          {"next_tile", miner.next_tile},
          {"photo_pixels", miner.photo_pixels},
          {"expected_ratio", miner.expected_ratio},
          {"exhausted", miner.exhausted}};
}

MinerState MinerFromJson(const json& stored) {
  MinerState miner;
  const auto origins = stored.at("negatives").get<std::vector<int>>();
  for (size_t i = 0; i + kOriginFields <= origins.size(); i += kOriginFields) {
    const int* field = &origins[i];
    miner.negatives.push_back(
        {static_cast<uint32_t>(field[0]), {field[1], field[2]}, field[3], field[4]});
  }
  stored.at("next_photo").get_to(miner.next_photo);
  stored.at("next_tile").get_to(miner.next_tile);
  stored.at("photo_pixels").get_to(miner.photo_pixels);
  stored.at("expected_ratio").get_to(miner.expected_ratio);
  stored.at("exhausted").get_to(miner.exhausted);
  return miner;
}

std::vector<int> HitsToNumbers(const std::vector<HitOrigin>& hits) {
  std::vector<int> numbers;
  for (const auto& [item, hit] : hits) {
    numbers.insert(numbers.end(), {static_cast<int>(item), hit.level, hit.x, hit.y});
  }
  return numbers;
}

std::vector<HitOrigin> HitsFromNumbers(const std::vector<int>& numbers) {
  std::vector<HitOrigin> hits;
  for (size_t i = 0; i + kHitFields <= numbers.size(); i += kHitFields) {
    const int* field = &numbers[i];
    hits.push_back(
        {static_cast<size_t>(field[0]), {.level = field[1], .x = field[2], .y = field[3]}});
  }
  return hits;
}

std::string SoftFingerprint(const TrainOptions& settings) {
  const SoftOptions& soft = settings.soft;
  std::string text =
      absl::StrFormat(" %d %d %a %dx%d %a", soft.recipe, *soft.trees, *soft.shrinkage,
                      soft.min_size->width, soft.min_size->height, *settings.hold_back);
  const PatchOptions& patches = soft.patches;
  for (const auto& number : {patches.dictionary_images, patches.points, patches.min_side,
                             patches.max_side, patches.blur}) {
    absl::StrAppend(&text, " ", number.value_or(0));
  }
  return text;
}

absl::Status Damaged() { return absl::FailedPreconditionError("the checkpoint is damaged"); }

}  // namespace

uint64_t JobFingerprint(const Dataset& dataset, const TrainOptions& settings) {
  const Distortion& distortion = settings.distortion;
  std::string text = absl::StrFormat(
      "%d %d %dx%d %d %d %d %a %d %a %a %d %d %a %d %d %d; %a %a %a %d %d %d %a; %s",
      settings.features, settings.haar_mode, settings.window->width, settings.window->height,
      settings.positives.value_or(0), settings.negatives.value_or(0), *settings.stages,
      settings.acceptance_ratio_break, settings.loss, settings.min_hit_rate,
      settings.max_false_alarm_rate, settings.max_weak_count, settings.max_depth.value_or(1),
      settings.weight_trim_rate, *settings.augmentation, *settings.mirror, settings.seed,
      distortion.max_x_angle, distortion.max_y_angle, distortion.max_z_angle,
      distortion.max_intensity_deviation, distortion.transparent_grey.value_or(-1),
      distortion.transparent_range, distortion.invert_probability, settings.label);
  if (IsSoft(settings.features)) text += SoftFingerprint(settings);
  for (const Item& item : dataset.items) {
    absl::StrAppendFormat(&text, "\n%d %s", item.kind, item.name);
    for (const auto& [box, label, ignored, outline] : item.objects) {
      absl::StrAppendFormat(&text, ";%d %d %d %d %d %s", box.x, box.y, box.width, box.height,
                            ignored, label);
    }
  }
  return Fnv1a(text);
}

std::string WriteCheckpoint(const Checkpoint& checkpoint) {
  const json stored = {{"version", kVersion},
                       {"job", checkpoint.job},
                       {"model", WriteModelXml(checkpoint.model)},
                       {"stages", checkpoint.stages},
                       {"warnings", checkpoint.warnings},
                       {"miner", MinerToJson(checkpoint.miner)},
                       {"hits", HitsToNumbers(checkpoint.negatives)}};
  std::string bytes;
  json::to_cbor(stored, bytes);
  return bytes + Checksum(bytes);
}

absl::StatusOr<Checkpoint> ReadCheckpoint(std::string_view bytes) {
  if (bytes.size() < kChecksumDigits) return Damaged();
  const std::string_view body = bytes.substr(0, bytes.size() - kChecksumDigits);
  if (!bytes.ends_with(Checksum(body))) return Damaged();
  try {
    const json stored = json::from_cbor(body);
    if (const int version = stored.at("version"); version != kVersion) {
      return absl::FailedPreconditionError(
          absl::StrCat("the checkpoint has version ", version, ", which needs a later release"));
    }
    absl::StatusOr<Model> model = ReadModelXml(stored.at("model").get<std::string>());
    if (!model.ok()) return Damaged();
    return Checkpoint{stored.at("job"),
                      *std::move(model),
                      stored.at("stages"),
                      stored.at("warnings"),
                      MinerFromJson(stored.at("miner")),
                      HitsFromNumbers(stored.value("hits", std::vector<int>()))};
  } catch (const json::exception&) {
    return Damaged();
  }
}

}  // namespace cascade
