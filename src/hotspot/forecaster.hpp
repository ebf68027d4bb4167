#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "heapwright/gclog/log.hpp"
#include "heapwright/hotspot/prediction.hpp"

namespace heapwright::hotspot {

/// What is known of the program when it is not being recorded.
struct PlainRun {
  std::optional<Bytes> allocated;
  std::optional<double> mutator_ms;
};

/// Throws an `Error`, without the file's name, if the log cannot say how much was allocated.
PlainRun plain_run_of(const gclog::Run& log);

/// Answers for one trace under any flags. It reads the trace once for each layout of objects.
class Forecaster {
 public:
  struct Basis {
    Platform platform;
    Costs costs = default_costs();
    PlainRun plain;
  };

  /// `summary` must outlive it.
  Forecaster(trace::Opener open, const heap::Summary& summary, Basis basis, Progress progress = no_progress);

  [[nodiscard]] Config configure(std::span<const std::string> flags) const;
  const Workload& workload(const Config& config);
  Prediction predict(const Config& config, const Trial& trial = {});

  [[nodiscard]] const trace::Opener& opener() const { return open_; }
  [[nodiscard]] const heap::Summary& summary() const { return summary_; }
  [[nodiscard]] const Basis& basis() const { return basis_; }
  /// What limits the predictions for this trace, a sentence each.
  [[nodiscard]] std::vector<std::string> caveats() const;

 private:
  trace::Opener open_;
  const heap::Summary& summary_;
  Basis basis_;
  Progress progress_;
  std::map<sim::ObjectLayout, Workload> workloads_;
};

/// A site, and what young collections promote of it.
struct Promoter {
  std::string class_name;
  trace::Frame frame;
  trace::Frame application_frame;
  Bytes bytes = 0;
};

/// By falling bytes. Sites that read the same are one.
std::vector<Promoter> top_promoters(const Prediction& prediction, const trace::Catalog& catalog,
                                    std::size_t limit);

}  // namespace heapwright::hotspot
