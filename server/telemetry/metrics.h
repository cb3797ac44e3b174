#pragma once

#include <chrono>
#include <memory>
#include <string>

namespace cascade::server {

// Measures from its creation.
class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// The parts of a detection's time.
enum class Step { kQueue, kDecode, kScan };

// The server's Prometheus metrics, which docs/operating.md lists. Thread-safe.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  void CountRequest(const std::string& method, const std::string& code, double seconds);
  void CountStep(Step step, double seconds);

  void SetDetections(int running, int queued);
  void SetJobs(const std::string& state, double count);
  void SetDatabaseUp(bool up);

  // In Prometheus's text format.
  std::string Text() const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace cascade::server
