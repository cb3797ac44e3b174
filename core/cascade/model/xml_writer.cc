#include <algorithm>
#include <array>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "cascade/model/xml.h"
#include "cascade/model/xml_fields.h"

// Written as text because OpenCV's parser, which is not a full XML parser, wants quotes in strings
// escaped and the quotes round them not.
namespace cascade {
namespace {

// Nine digits read back as the same float, also by way of a double.
std::string Real(float value) { return absl::StrFormat("%.8e", value); }

std::string Element(const char* name, const absl::AlphaNum& text) {
  return absl::StrCat("<", name, ">", text, "</", name, ">");
}

std::string BoxText(const Box& box) {
  return absl::StrCat(box.x, " ", box.y, " ", box.width, " ", box.height);
}

std::string FeatureText(const HaarFeature& feature) {
  std::string rects;
  for (const auto& [box, weight] : feature.boxes) {
    rects += Element("_", absl::StrCat(BoxText(box), " ", Real(weight)));
  }
  return Element("rects", rects) + Element("tilted", feature.tilted ? 1 : 0);
}

std::string FeatureText(const LbpFeature& feature) {
  return Element("rect", BoxText(feature.cell));
}

std::string FeatureText(const HogFeature& feature) {
  return Element("rect", absl::StrCat(BoxText(feature.cell), " ", feature.component));
}

std::string FeatureText(const PatchFeature& feature) {
  return Element("filter", static_cast<int>(feature.filter)) +
         Element("rect", BoxText(feature.box)) + Element("blur", feature.blur) +
         Element("pixels", absl::StrJoin(feature.pixels, " "));
}

std::string FeatureText(const ChannelFeature& feature) {
  const auto cell = [](const char* name, Cell at) {
    return Element(name, absl::StrCat(at.x, " ", at.y));
  };
  return Element("channel", feature.channel) + cell("cell", feature.cell) +
         (feature.minus ? cell("minus", *feature.minus) : "");
}

std::string ScanText(const SoftScan& scan) {
  return Element("object", BoxText(scan.object)) + Element("scaleFactor", Real(scan.scale_factor)) +
         Element("minScale", Real(scan.min_scale)) + Element("maxScale", Real(scan.max_scale)) +
         Element("overhang", Real(scan.overhang)) + Element("hammingTaps", scan.hamming_taps);
}

std::string TreeText(const Tree& tree, bool lbp) {
  std::vector<std::string> nodes;
  for (const Node& node : tree.nodes) {
    std::string& text = nodes.emplace_back();
    absl::StrAppend(&text, node.left, " ", node.right, " ", node.feature);
    if (lbp) {
      for (const uint32_t word : node.subset) absl::StrAppend(&text, " ", static_cast<int>(word));
    } else {
      absl::StrAppend(&text, " ", Real(node.threshold));
    }
  }
  std::vector<std::string> leaves(tree.leaves.size());
  std::ranges::transform(tree.leaves, leaves.begin(), Real);
  return Element("internalNodes", absl::StrJoin(nodes, "\n          ")) + "\n        " +
         Element("leafValues", absl::StrJoin(leaves, "\n          "));
}

std::string StageText(const Stage& stage, bool lbp) {
  std::string text = absl::StrCat("\n      ", Element("maxWeakCount", stage.trees.size()),
                                  "\n      ", Element("stageThreshold", Real(stage.threshold)),
                                  stage.parent ? Element("parent", *stage.parent) : "",
                                  "\n      <weakClassifiers>");
  for (const Tree& tree : stage.trees) {
    absl::StrAppend(&text, "\n        ", Element("_", TreeText(tree, lbp)));
  }
  return text + "</weakClassifiers>";
}

std::string ExtrasText(const ModelSpec& spec) {
  const std::string label = absl::StrReplaceAll(
      spec.label,
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&apos;"}});
  return absl::StrCat(Element("version", xml::kExtraVersion),
                      Element("label", absl::StrCat("\"", label, "\"")),
                      spec.min_score ? Element("minScore", Real(*spec.min_score)) : "",
                      spec.scan ? Element("scan", ScanText(*spec.scan)) : "");
}

}  // namespace

std::string WriteModelXml(const Model& model) {
  const ModelSpec& spec = model.spec();
  const bool lbp = model.family() == FeatureFamily::kLbp;
  const bool hog = model.family() == FeatureFamily::kHog;
  size_t most_trees = 0;
  for (const Stage& stage : spec.stages) most_trees = std::max(most_trees, stage.trees.size());

  std::string text =
      "<?xml version=\"1.0\"?>\n<opencv_storage>\n<cascade type_id=\"opencv-cascade-classifier\">";
  const auto line = [&](const char* name, const absl::AlphaNum& contents) {
    absl::StrAppend(&text, "\n  ", Element(name, contents));
  };
  line("stageType", "BOOST");
  line("featureType",
       std::array{"HAAR", "LBP", "HOG", "PATCHES", "CHANNELS"}[spec.features.index()]);
  line("height", spec.window.height);
  line("width", spec.window.width);
  line("stageParams", Element("maxWeakCount", most_trees));
  line("featureParams",
       Element("maxCatCount", lbp ? 256 : 0) + Element("featSize", hog ? 4 * kHogDirections : 1));
  line(xml::kExtraNode, ExtrasText(spec));
  line("stageNum", spec.stages.size());

  std::string stages;
  for (size_t i = 0; i < spec.stages.size(); ++i) {
    absl::StrAppend(&stages, "\n    <!-- stage ", i, " -->\n    ",
                    Element("_", StageText(spec.stages[i], lbp)));
  }
  line("stages", stages);

  std::string features;
  std::visit(
      [&](const auto& all) {
        for (const auto& feature : all) {
          absl::StrAppend(&features, "\n    ", Element("_", FeatureText(feature)));
        }
      },
      spec.features);
  line("features", features);
  return text + "\n</cascade>\n</opencv_storage>\n";
}

}  // namespace cascade
