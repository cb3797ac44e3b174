#include "server/backend.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>

namespace cascade::server {

void Backend::ReadGauges() {
  metrics.SetDetections(detector.admission().running(), detector.admission().queued());
  // Metrics matter most during an outage, so they do not wait for its end.
  if (!catalog.IsDatabaseUp()) return metrics.SetDatabaseUp(false);
  auto counts = jobs.CountByState();
  metrics.SetDatabaseUp(counts.ok());
  for (int number = v1::JOB_STATE_QUEUED; counts.ok() && number <= v1::JobState_MAX; ++number) {
    const auto state = static_cast<v1::JobState>(number);
    metrics.SetJobs(
        absl::AsciiStrToLower(absl::StripPrefix(v1::JobState_Name(state), "JOB_STATE_")),
        (*counts)[state]);
  }
}

}  // namespace cascade::server
