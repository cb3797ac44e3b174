#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/strip.h>

#include "cascade/model/xml.h"
#include "cascade/model/xml_fields.h"

namespace cascade {
namespace xml {
namespace {

// OpenCV puts quotes round text that has spaces.
std::string Text(pugi::xml_node node) {
  absl::string_view text = absl::StripAsciiWhitespace(node.child_value());
  if (absl::ConsumePrefix(&text, "\"")) absl::ConsumeSuffix(&text, "\"");
  return std::string(text);
}

LbpFeature ReadLbpFeature(pugi::xml_node feature) {
  const pugi::xml_node rect = Child(feature, "rect");
  return {BoxOf(Numbers(rect, 4), rect)};
}

HogFeature ReadHogFeature(pugi::xml_node feature) {
  const pugi::xml_node rect = Child(feature, "rect");
  const std::vector<double> numbers = Numbers(rect, 5);
  return {BoxOf(numbers, rect), Whole(numbers[4], rect)};
}

PatchFeature ReadPatchFeature(pugi::xml_node feature) {
  const pugi::xml_node rect = Child(feature, "rect");
  PatchFeature patch{.filter = static_cast<PatchFilter>(IntField(feature, "filter")),
                     .box = BoxOf(Numbers(rect, 4), rect),
                     .blur = IntField(feature, "blur")};
  const pugi::xml_node pixels = Child(feature, "pixels");
  for (const double pixel : Numbers(pixels)) {
    patch.pixels.push_back(std::clamp<int>(Whole(pixel, pixels), INT16_MIN, INT16_MAX));
  }
  return patch;
}

ChannelFeature ReadChannelFeature(pugi::xml_node feature) {
  const auto cell = [](pugi::xml_node node) {
    const std::vector<double> numbers = Numbers(node, 2);
    return Cell{Whole(numbers[0], node), Whole(numbers[1], node)};
  };
  ChannelFeature read{IntField(feature, "channel"), cell(Child(feature, "cell"))};
  if (const pugi::xml_node minus = feature.child("minus")) read.minus = cell(minus);
  return read;
}

Features ReadFeatures(pugi::xml_node cascade) {
  const auto read_all = [&](auto read) {
    std::vector<decltype(read(cascade))> features;
    for (const pugi::xml_node feature : Child(cascade, "features").children("_")) {
      features.push_back(read(feature));
    }
    return features;
  };
  const pugi::xml_node type = Child(cascade, "featureType");
  const std::string name = Text(type);
  if (name == "HAAR") return read_all(ReadHaarFeature);
  if (name == "LBP") return read_all(ReadLbpFeature);
  if (name == "HOG") return read_all(ReadHogFeature);
  if (name == "PATCHES") return read_all(ReadPatchFeature);
  if (name == "CHANNELS") return read_all(ReadChannelFeature);
  Fail(type, absl::StrCat("the feature type \"", absl::CHexEscape(name.substr(0, 40)),
                          "\" is not HAAR, LBP, HOG, PATCHES or CHANNELS"));
}

Tree ReadTree(pugi::xml_node element, bool lbp) {
  const pugi::xml_node splits = Child(element, "internalNodes");
  const std::vector<double> numbers = Numbers(splits);
  const size_t per_node = lbp ? 11 : 4;
  if (numbers.size() % per_node != 0) {
    Fail(splits, absl::StrCat("found ", numbers.size(), " numbers, but each split has ", per_node));
  }
  Tree tree;
  for (auto number = numbers.begin(); number != numbers.end();) {
    Node& node = tree.nodes.emplace_back();
    for (int* field : {&node.left, &node.right, &node.feature}) *field = Whole(*number++, splits);
    if (lbp) {
      for (uint32_t& word : node.subset) word = Whole(*number++, splits);
    } else {
      node.threshold = Single(*number++);
    }
  }
  for (const double leaf : Numbers(Child(element, "leafValues"))) {
    tree.leaves.push_back(Single(leaf));
  }
  return tree;
}

void ReadExtras(pugi::xml_node extras, ModelSpec& spec) {
  if (const int version = IntField(extras, "version"); version != kExtraVersion) {
    Fail(extras, absl::StrCat("the model has format version ", version, ", but this release reads ",
                              kExtraVersion, "; use a newer one"));
  }
  spec.label = Text(extras.child("label"));
  if (extras.child("minScore")) spec.min_score = FloatField(extras, "minScore");
  if (const pugi::xml_node scan = extras.child("scan")) {
    const pugi::xml_node object = Child(scan, "object");
    spec.scan = {BoxOf(Numbers(object, 4), object), FloatField(scan, "scaleFactor"),
                 FloatField(scan, "minScale"),      FloatField(scan, "maxScale"),
                 FloatField(scan, "overhang"),      IntField(scan, "hammingTaps")};
  }
}

ModelSpec ReadNewFormat(pugi::xml_node cascade) {
  ModelSpec spec;
  if (const pugi::xml_node extras = cascade.child(kExtraNode)) ReadExtras(extras, spec);
  if (!cascade.child("stages")) {
    Fail(cascade,
         "there are no <stages>. If this is a trainer's params.xml or stage file, "
         "use the cascade.xml beside it");
  }
  spec.window = {IntField(cascade, "width"), IntField(cascade, "height")};
  spec.features = ReadFeatures(cascade);
  const bool lbp = std::holds_alternative<std::vector<LbpFeature>>(spec.features);
  for (const pugi::xml_node element : cascade.child("stages").children("_")) {
    Stage& stage = spec.stages.emplace_back();
    stage.threshold = FloatField(element, "stageThreshold");
    if (element.child("parent")) stage.parent = IntField(element, "parent");
    for (const pugi::xml_node tree : Child(element, "weakClassifiers").children("_")) {
      stage.trees.push_back(ReadTree(tree, lbp));
    }
  }
  return spec;
}

ModelSpec ReadDocument(std::string_view text) {
  pugi::xml_document document;
  if (const auto parsed = document.load_buffer(text.data(), text.size()); !parsed) {
    throw Problem{parsed.offset,
                  absl::StrCat("this is not XML, or it is cut short (", parsed.description(), ")")};
  }
  const pugi::xml_node cascade =
      document.child("opencv_storage").find_child([](pugi::xml_node node) {
        return node.type() == pugi::node_element;
      });
  if (!cascade) {
    Fail(document.document_element(),
         document.child("html")
             ? "this is a web page, not a cascade; download the raw file"
             : "this is not an OpenCV cascade: there is nothing in <opencv_storage>");
  }
  ModelSpec spec = cascade.child("size") ? ReadOldFormat(cascade) : ReadNewFormat(cascade);
  if (spec.stages.empty()) Fail(cascade, "the cascade has no stages");
  return spec;
}

}  // namespace
}  // namespace xml

absl::StatusOr<Model> ReadModelXml(std::string_view xml) {
  if (xml.empty()) return absl::InvalidArgumentError("the model file is empty");
  if (xml.size() > kMaxModelBytes) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the model file has ", xml.size(), " bytes; the limit is ", kMaxModelBytes >> 20, " MiB"));
  }
  // Checked before the document is built, which takes far more memory than a bare tag does.
  if (std::ranges::count(xml, '<') + std::ranges::count(xml, '=') > 24 * kMaxModelNodes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the file has more elements than a model of ", kMaxModelNodes, " splits"));
  }
  try {
    return Model::Create(xml::ReadDocument(xml));
  } catch (const xml::Problem& problem) {
    const auto line = 1 + std::ranges::count(xml.substr(0, problem.offset), '\n');
    return absl::InvalidArgumentError(absl::StrCat("line ", line, ": ", problem.text));
  }
}

}  // namespace cascade
