#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/report/html.h"
#include "cascade/report/pictures.h"
#include "cascade/report/sections.h"

// Every drawing is an SVG whose units are the pixels of the model's window.
namespace cascade::html {
namespace {

constexpr size_t kShownFeatures = 28;
constexpr Size kMeanImage{192, 192};
constexpr char kLine[] = "stroke='#ffd23f' stroke-width='1.5' vector-effect='non-scaling-stroke'";

// What a feature looks like, and what to call it.
struct Drawing {
  std::string shapes;
  std::string kind;
};

std::string Grid(const Box& cell, int side) {
  std::string grid;
  for (int i = 0; i < side * side; ++i) {
    grid += Rect(
        {cell.x + i % side * cell.width, cell.y + i / side * cell.height, cell.width, cell.height},
        absl::StrCat("fill='none' ", kLine));
  }
  return grid;
}

absl::StatusOr<Drawing> Draw(const HaarFeature& feature) {
  const Box& whole = feature.boxes.front().box;
  Drawing drawing{
      .kind = absl::StrCat(feature.tilted ? "tilted " : "", whole.width, "×", whole.height)};
  for (const auto& [box, weight] : feature.boxes) {
    const std::string turn =
        feature.tilted ? absl::StrFormat(" transform='matrix(1 1 -1 1 %d %d)'", box.y, -box.x) : "";
    drawing.shapes +=
        Rect(box, absl::StrCat("fill='", weight < 0 ? "#fff" : "#000", "' opacity='.85'", turn));
  }
  return drawing;
}

absl::StatusOr<Drawing> Draw(const LbpFeature& feature) {
  const Box& cell = feature.cell;
  return Drawing{Grid(cell, 3) + Rect({cell.right(), cell.bottom(), cell.width, cell.height},
                                      "fill='#ffd23f' opacity='.6'"),
                 absl::StrFormat("cells of %d×%d", cell.width, cell.height)};
}

absl::StatusOr<Drawing> Draw(const HogFeature& feature) {
  Box cell = feature.cell;
  const int quarter = feature.component / kHogDirections;
  cell.x += quarter % 2 * cell.width;
  cell.y += quarter / 2 * cell.height;
  return Drawing{Grid(feature.cell, 2) + Rect(cell, "fill='#ffd23f' opacity='.6'"),
                 absl::StrFormat("gradients at %d°", feature.component % kHogDirections * 20 + 10)};
}

absl::StatusOr<Drawing> Draw(const PatchFeature& feature) {
  constexpr const char* kFilters[kPatchFilters] = {"grey", "Sobel x", "Sobel y", "Laplacian"};
  const Box& box = feature.box;
  const auto [low, high] = std::ranges::minmax(feature.pixels);
  Image patch(box.size());
  std::ranges::transform(feature.pixels, patch.row(0), [low = low, high = high](int value) {
    return 255 * (value - low) / std::max(1, high - low);
  });
  CASCADE_ASSIGN_OR_RETURN(const std::string url, DataUrl(patch, Coding::kExact));
  return Drawing{Bitmap(box, url) + Grid(box, 1),
                 absl::StrFormat("%s, %d×%d", kFilters[static_cast<int>(feature.filter)], box.width,
                                 box.height)};
}

class Gallery {
 public:
  Gallery(const Model& model, std::string id) : model_(model), id_(std::move(id)) {}

  template <class Feature>
  absl::StatusOr<std::string> operator()(const std::vector<Feature>& features) const {
    const std::vector<double> shares = Shares(features.size());
    const std::vector<int> order = InOrderOfUse(features.size());
    std::string gallery =
        absl::StrFormat("<p>The first %d of %d, on the mean of the labelled objects.</p>\n%s",
                        std::min(order.size(), kShownFeatures), order.size(), Opening());
    for (size_t i = 0; i < std::min(order.size(), kShownFeatures); ++i) {
      CASCADE_ASSIGN_OR_RETURN(const Drawing drawing, Draw(features[order[i]]));
      gallery += Figure(OnMean(drawing.shapes), absl::StrCat(i + 1, ". ", drawing.kind),
                        Percent(shares[order[i]]) + " of the votes");
    }
    return gallery + "</div>\n";
  }

  // One cell says little, so these are summed into a map for each channel.
  absl::StatusOr<std::string> operator()(const std::vector<ChannelFeature>& features) const {
    constexpr const char* kNames[kChannels] = {
        "Brightness",       "Gradient size",    "Gradients at 0°",   "Gradients at 30°",
        "Gradients at 60°", "Gradients at 90°", "Gradients at 120°", "Gradients at 150°",
        "Local contrast",   "Redness",          "Blueness"};
    const std::vector<double> shares = Shares(features.size());
    std::vector<std::map<std::pair<int, int>, double>> maps(kChannels);
    double most = 0;
    for (size_t i = 0; i < features.size(); ++i) {
      for (const Cell cell : {features[i].cell, features[i].minus.value_or(features[i].cell)}) {
        most = std::max(most, maps[features[i].channel][{cell.x, cell.y}] += shares[i] / 2);
      }
    }
    std::string gallery = absl::StrFormat(
        "<p>Where its %d features lie in each channel, on the mean of the labelled objects. "
        "Brighter cells have more of the votes.</p>\n%s",
        features.size(), Opening());
    for (int channel = 0; channel < kChannels; ++channel) {
      std::string cells =
          Rect({0, 0, model_.window().width, model_.window().height}, "opacity='.35'");
      double total = 0;
      for (const auto& [cell, share] : maps[channel]) {
        total += share;
        cells +=
            Rect({cell.first * kCellSide, cell.second * kCellSide, kCellSide, kCellSide},
                 absl::StrFormat("fill='#ffd23f' opacity='%.2f'", std::pow(share / most, 0.7)));
      }
      if (total > 0)
        gallery += Figure(OnMean(cells), kNames[channel], Percent(total) + " of the votes");
    }
    return gallery + "</div>\n";
  }

 private:
  // Each tree votes with the spread of its leaves, which its splits share.
  std::vector<double> Shares(size_t features) const {
    std::vector<double> shares(features);
    for (const Stage& stage : model_.spec().stages) {
      for (const Tree& tree : stage.trees) {
        const auto [low, high] = std::ranges::minmax(tree.leaves);
        for (const Node& node : tree.nodes) {
          shares[node.feature] += (static_cast<double>(high) - low) / tree.nodes.size();
        }
      }
    }
    const double total = std::reduce(shares.begin(), shares.end());
    for (double& share : shares) share /= total > 0 ? total : 1;
    return shares;
  }

  std::vector<int> InOrderOfUse(size_t features) const {
    std::vector<int> order;
    std::vector<bool> seen(features);
    for (const Stage& stage : model_.spec().stages) {
      for (const Tree& tree : stage.trees) {
        for (const Node& node : tree.nodes) {
          if (!seen[node.feature]) order.push_back(node.feature);
          seen[node.feature] = true;
        }
      }
    }
    return order;
  }

  std::string Opening() const {
    const bool patches = model_.family() == FeatureFamily::kPatches;
    const bool wide = 2 * model_.window().width > 3 * model_.window().height;
    return absl::StrCat("<div class='gallery", wide ? " large" : "", patches ? " patches" : "",
                        "'>\n");
  }

  std::string OnMean(const std::string& shapes) const {
    return absl::StrFormat("<svg viewBox='0 0 %d %d' aria-hidden='true'><use href='#%s'/>%s</svg>",
                           model_.window().width, model_.window().height, id_, shapes);
  }

  const Model& model_;
  std::string id_;
};

}  // namespace

absl::StatusOr<std::string> FeatureGallery(const Model& model, const std::string& id,
                                           const Dataset& dataset, const ItemReader& read) {
  const Size window = model.window();
  const Size size = Fitted(window, kMeanImage);
  const Box object = BoxInCutOut(model.object(), {0, 0, window.width, window.height}, size);
  CASCADE_ASSIGN_OR_RETURN(const Image mean, MeanObject(dataset, read, object, size));
  CASCADE_ASSIGN_OR_RETURN(const std::string url, DataUrl(mean, Coding::kExact));
  CASCADE_ASSIGN_OR_RETURN(const std::string gallery,
                           std::visit(Gallery(model, id), model.spec().features));
  return absl::StrCat(gallery, "<svg width='0' height='0' style='position:absolute'>",
                      Bitmap({0, 0, window.width, window.height}, url, "id='" + id + "'"),
                      "</svg>\n");
}

}  // namespace cascade::html
