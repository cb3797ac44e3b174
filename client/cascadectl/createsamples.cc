#include <cmath>
#include <filesystem>

#include <absl/strings/str_format.h>

#include "cascade/base/status_macros.h"
#include "cascade/dataset/vec.h"
#include "cascadectl/command_list.h"
#include "cascadectl/opencv_flags.h"
#include "cascadectl/output.h"
#include "cascadectl/sample_making.h"
#include "cascadectl/save.h"
#include "cascadectl/session.h"

namespace cascade::cli {
namespace {

// A .vec has two bytes a pixel, and larger files are not read.
constexpr int64_t kMaxVecPixels = 500'000'000;

struct Values {
  std::vector<std::string> words;
  SampleOptions options;
  std::filesystem::path vec;
  std::filesystem::path sheet;
  bool invert = false;
  bool invert_some = false;
  std::string show;
  std::string unused;
};

std::vector<Argument> OpenCvFlags(Values& values) {
  SampleOptions& options = values.options;
  Distortion& distortion = options.distortion;
  Command flags;
  flags.Flag("-info", "FILE", options.info, "Photos with boxes; with -img and -bg, it is written");
  flags.Flag("-img", "FILE", options.picture, "One picture of the object, to be distorted");
  flags.Flag("-vec", "FILE", values.vec, "Where the samples are written; alone, it is read");
  flags.Flag("-bg", "FILE", options.backgrounds, "A list or a folder of backgrounds");
  flags.Flag("-num", "N", options.count, "The most samples. Default: 1000");
  flags.Flag("-w", "N", options.window.width, "Default: 24");
  flags.Flag("-h", "N", options.window.height, "Default: 24");
  flags.Flag("-bgcolor", "N", distortion.transparent_grey, "The transparent grey. Default: 0");
  flags.Flag("-bgthresh", "N", distortion.transparent_range, "And those so near it. Default: 80");
  flags.Switch("-inv", values.invert, "Invert the picture's greys");
  flags.Switch("-randinv", values.invert_some, "Invert them in half of the samples");
  flags.Flag("-maxidev", "N", distortion.max_intensity_deviation, "In grey levels. Default: 40");
  flags.Flag("-maxxangle", "F", distortion.max_x_angle, "In radians. Default: 1.1");
  flags.Flag("-maxyangle", "F", distortion.max_y_angle, "Default: 1.1");
  flags.Flag("-maxzangle", "F", distortion.max_z_angle, "Default: 0.5");
  flags.Flag("-maxscale", "F", options.max_scale, "The largest object in a scene, in windows");
  flags.Flag("-rngseed", "N", options.seed, "Default: 12345");
  flags.Flag("-show", "[F]", values.show, "Opens no window; see --sheet");
  flags.Flag("-pngoutput", "[DIR]", values.unused, "No effect");
  return flags.arguments;
}

absl::Status ReadFlags(Values& values) {
  CASCADE_RETURN_IF_ERROR(ParseOpenCvFlags(OpenCvFlags(values), values.words));
  SampleOptions& options = values.options;
  options.distortion.invert_probability = values.invert_some ? 0.5 : values.invert ? 1 : 0;
  // The turns go both ways, so OpenCV takes a limit with either sign.
  for (double* angle : {&options.distortion.max_x_angle, &options.distortion.max_y_angle,
                        &options.distortion.max_z_angle}) {
    *angle = std::abs(*angle);
  }
  const absl::Status status = ValidateTrainOptions(
      {.window = options.window, .positives = options.count, .distortion = options.distortion});
  if (!status.ok()) return UsageError(std::string(status.message()));
  if (!options.picture.empty() && options.window.area() * options.count > kMaxVecPixels) {
    return UsageError("so many samples of this size make a file above 1 GB; lower -num, -w or -h");
  }
  if (!values.show.empty() && values.sheet.empty()) {
    Note("-show opens no window here. Add --sheet FILE.png to look at the samples.");
  }
  return absl::OkStatus();
}

absl::Status Run(const Values& given, Session& session) {
  Values values = given;
  CASCADE_RETURN_IF_ERROR(ReadFlags(values));
  const SampleOptions& options = values.options;
  const auto tell = [&](const char* what, size_t count) {
    Print(session.json() ? absl::StrFormat(R"({"samples":%d})", count)
                         : absl::StrFormat("%s %d samples", what, count));
    return absl::OkStatus();
  };
  if (values.vec.empty()) {
    if (options.picture.empty() || options.backgrounds.empty() || options.info.empty()) {
      return UsageError("give -vec with -info or -img, or all of -img, -bg and -info");
    }
    CASCADE_ASSIGN_OR_RETURN(const size_t count, WriteScenes(options));
    return tell("Done. Created", count);
  }

  const bool creates = !options.picture.empty() || !options.info.empty();
  CASCADE_ASSIGN_OR_RETURN(const std::vector<Image> samples,
                           !creates                  ? LoadVec(values.vec, options.window)
                           : options.picture.empty() ? CutSamples(options)
                                                     : DistortSamples(options));
  if (creates) {
    const std::vector<ImageView> views(samples.begin(), samples.end());
    CASCADE_RETURN_IF_ERROR(SaveFile(values.vec, WriteVec(views)));
  }
  if (!values.sheet.empty()) {
    CASCADE_RETURN_IF_ERROR(SavePicture(values.sheet, ContactSheet(samples)));
  }
  return tell(creates ? "Done. Created" : "The file holds", samples.size());
}

}  // namespace

void AddCreatesamples(Commands& commands) {
  Command command{"createsamples", "Make a .vec file with the flags of opencv_createsamples"};
  Values& values = command.Runs(Run);
  command.rest = &values.words;
  command.Flag("--sheet", "FILE.png", values.sheet, "Write the first 400 samples as one picture");
  command.footer = DescribeOpenCvFlags(OpenCvFlags(values));
  commands.push_back(std::move(command));
}

}  // namespace cascade::cli
