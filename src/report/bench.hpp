#pragma once

#include <span>
#include <string>

#include "heapwright/report/chapter.hpp"

namespace heapwright::bench {
struct Changes;
struct Installation;
struct Plan;
struct Status;
struct Summary;
}  // namespace heapwright::bench

namespace heapwright::report {

std::string study_text(const bench::Summary& summary);
std::string study_json(const bench::Summary& summary);
/// A row for each cell, with each measure's mean and interval.
std::string study_csv(const bench::Summary& summary);
/// A row for each process.
std::string study_runs_csv(const bench::Summary& summary);
Chapter study_chapter(const bench::Summary& summary);

std::string changes_text(const bench::Changes& changes);
std::string changes_json(const bench::Changes& changes);
std::string changes_csv(const bench::Changes& changes);
Chapter changes_chapter(const bench::Changes& changes);

/// What a study would run.
std::string plan_text(const bench::Plan& plan);
/// "12 of 60 runs, about 3 min left: webserver on go in 64.0 MB".
std::string status_text(const bench::Status& status);

std::string installations_text(std::span<const bench::Installation> runtimes,
                               std::span<const std::string> jdks);
std::string installations_json(std::span<const bench::Installation> runtimes,
                               std::span<const std::string> jdks);

}  // namespace heapwright::report
