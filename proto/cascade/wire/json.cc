#include "cascade/wire/json.h"

#include <absl/strings/escaping.h>
#include <google/protobuf/util/json_util.h>
#include <nlohmann/json.hpp>

#include "cascade/wire/text.h"

namespace cascade::wire {
namespace {

// Keeps its keys in order, and prints scores with the digits of a float.
using Json = nlohmann::basic_json<nlohmann::ordered_map, std::vector, std::string, bool, int64_t,
                                  uint64_t, float>;

Json About(std::optional<std::string_view> image) {
  return image ? Json{{"image", ValidUtf8(*image)}} : Json::object();
}

}  // namespace

std::string MessageJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  options.preserve_proto_field_names = true;
  std::string json;
  google::protobuf::util::MessageToJsonString(message, &json, options);
  return json;
}

std::string DetectionsJson(const v1::DetectResponse& response,
                           std::optional<std::string_view> image) {
  Json line = About(image);
  line["width"] = response.width();
  line["height"] = response.height();
  Json& detections = line["detections"] = Json::array();
  for (const v1::Detection& found : response.detections()) {
    const v1::Box& box = found.box();
    detections.push_back(
        {{"box",
          {{"x", box.x()}, {"y", box.y()}, {"width", box.width()}, {"height", box.height()}}},
         {"label", found.label()},
         {"score", found.score()},
         {"neighbors", found.neighbors()}});
  }
  for (const v1::MarginMap& map : response.margin_maps()) {
    line["margin_maps"].push_back({{"width", map.width()},
                                   {"height", map.height()},
                                   {"threshold", map.threshold()},
                                   {"lowest", map.lowest()},
                                   {"values", absl::Base64Escape(map.values())}});
  }
  return line.dump(-1, ' ', true);
}

std::string ErrorJson(const absl::Status& status, std::optional<std::string_view> image) {
  Json line = About(image);
  line["error"] = ValidUtf8(std::string(status.message()));
  if (!image) line["code"] = absl::StatusCodeToString(status.code());
  return line.dump(-1, ' ', true);
}

}  // namespace cascade::wire
