#include "server/telemetry/metrics.h"

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace cascade::server {

struct Metrics::Families {
  using Histogram = prometheus::Histogram;

  prometheus::Family<Histogram>& Timings(const char* name, const char* help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }
  prometheus::Family<prometheus::Gauge>& Gauges(const char* name, const char* help) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry);
  }

  const Histogram::BucketBoundaries buckets = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                               0.1,    0.25,  0.5,    1,     2.5,  10};
  prometheus::Registry registry;
  prometheus::Family<prometheus::Counter>& requests = prometheus::BuildCounter()
                                                          .Name("cascaded_requests_total")
                                                          .Help("Requests that have ended.")
                                                          .Register(registry);
  prometheus::Family<Histogram>& request_seconds =
      Timings("cascaded_request_seconds", "From a request's arrival to its answer.");
  Histogram* steps[3] = {
      &Timings("cascaded_queue_seconds", "A detection's wait for a thread.").Add({}, buckets),
      &Timings("cascaded_decode_seconds", "Decoding one image.").Add({}, buckets),
      &Timings("cascaded_scan_seconds", "Scanning one image with one model.").Add({}, buckets)};
  prometheus::Family<prometheus::Gauge>& detections =
      Gauges("cascaded_detections", "Detection requests in the server now.");
  prometheus::Family<prometheus::Gauge>& jobs = Gauges("cascaded_jobs", "Jobs in the store.");
  prometheus::Gauge& database_up =
      Gauges("cascaded_database_up", "1 while the database answers.").Add({});
};

Metrics::Metrics() : families_(std::make_unique<Families>()) {}

Metrics::~Metrics() = default;

void Metrics::CountRequest(const std::string& method, const std::string& code, double seconds) {
  families_->requests.Add({{"method", method}, {"code", code}}).Increment();
  families_->request_seconds.Add({{"method", method}}, families_->buckets).Observe(seconds);
}

void Metrics::CountStep(Step step, double seconds) {
  families_->steps[static_cast<int>(step)]->Observe(seconds);
}

void Metrics::SetDetections(int running, int queued) {
  families_->detections.Add({{"state", "running"}}).Set(running);
  families_->detections.Add({{"state", "queued"}}).Set(queued);
}

void Metrics::SetJobs(const std::string& state, double count) {
  families_->jobs.Add({{"state", state}}).Set(count);
}

void Metrics::SetDatabaseUp(bool up) { families_->database_up.Set(up ? 1 : 0); }

std::string Metrics::Text() const {
  return prometheus::TextSerializer().Serialize(families_->registry.Collect());
}

}  // namespace cascade::server
