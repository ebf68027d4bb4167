#include "heapwright/bench/execute.hpp"

#include <algorithm>
#include <chrono>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/version.hpp"
#include "heapwright/bench/journal.hpp"
#include "heapwright/bench/schedule.hpp"
#include "heapwright/bench/worker.hpp"

namespace heapwright::bench {
namespace {

Session session_here() {
  std::array<char, 32> date{};
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
  std::strftime(date.data(), date.size(), "%FT%TZ", gmtime_r(&now, &parts));
  return {date.data(), std::string(version()), Machine::here()};
}

/// Rank 0 owns the journal. While they work, the others write parts, each on its own host; those reach the
/// journal when all have finished or, after an interruption, when the study resumes.
class Coordinator {
 public:
  Coordinator(const Preparation& preparation, const Execution& execution)
      : preparation_(preparation),
        plan_(preparation.plan),
        execution_(execution),
        rank_(execution.ranks.index) {}

  Records run() && {
    if (execution_.ranks.count > 1 && !execution_.share_hosts) unbind_from_cores();
    if (rank_ == 0) journal_.emplace(journal_path(execution_.folder));
    meet();
    recall();
    const std::vector<std::string> mine = deal();
    Worker worker(preparation_, execution_, mine, records_);
    worker.build();
    // Only now is nothing left that could refuse the study.
    exchange("");
    open_session();
    if (!mine.empty()) {
      if (rank_ != 0) journal_.emplace(part_path(execution_.folder, rank_)).append(line_of(plan_));
      worker.work(*journal_);
    }
    if (execution_.ranks.count > 1) {
      take_in(exchange(rank_ != 0 && journal_ ? journal_->text() : ""));
      store_news();
    }
    return std::move(records_);
  }

 private:
  std::vector<std::string> exchange(const std::string& part) const {
    return execution_.ranks.count > 1 ? execution_.ranks.exchange(part) : std::vector{part};
  }

  /// Learns who else is there, and that all have the same study and runtimes.
  void meet() {
    std::set<std::string> hosts;
    const std::vector<std::string> parts = exchange(header_line() + line_of(plan_) + line_of(session_here()));
    for (std::size_t rank = 0; rank < parts.size(); ++rank) {
      const Records other = parse_records(parts[rank], fmt::format("rank {}", rank));
      const Session& session = other.sessions.at(0);
      check_same_meaning(plan_, other.plans.at(0), "on " + session.machine.host);
      if (!std::ranges::equal(plan_.cells, other.plans[0].cells, {}, place_of, place_of)) {
        fail("rank {} has another study, or lacks some of its runtimes", rank);
      }
      const bool is_first = hosts.insert(session.machine.host).second;
      if (rank == rank_) owns_parts_ = is_first;
      if (is_first || execution_.share_hosts) sessions_.emplace(rank, session);
    }
    if (rank_ == 0 && sessions_.size() < parts.size()) {
      execution_.show_note(
          fmt::format("{} of the {} ranks work, one on each host, so that runs do not disturb each other.",
                      sessions_.size(), parts.size()));
    }
  }

  void recall() {
    const std::string journal = exchange(rank_ == 0 && !execution_.fresh ? journal_->text() : "")[0];
    records_ = parse_records(journal, journal_path(execution_.folder).string());
    check_resumable(records_);
    std::string parts;
    for (const std::filesystem::path& path : own_parts()) {
      const std::string text = execution_.fresh ? "" : read_file(path);
      parts += text.substr(0, text.rfind('\n') + 1);
      parts += '\0';
    }
    take_in(exchange(parts));
  }

  void check_resumable(const Records& earlier) const {
    if (earlier.invocations.empty()) return;
    for (const Plan& plan : earlier.plans) {
      check_same_meaning(
          plan_, plan,
          fmt::format(
              "in the results that {} holds. Choose another folder with -o, or start again with --fresh",
              execution_.folder.string()));
    }
  }

  [[nodiscard]] std::vector<std::filesystem::path> own_parts() const {
    return owns_parts_ ? parts_in(execution_.folder) : std::vector<std::filesystem::path>();
  }

  /// Each text holds parts with a NUL between them.
  void take_in(const std::vector<std::string>& texts) {
    for (std::string_view text : texts) {
      while (!text.empty()) {
        const std::string_view one = text.substr(0, text.find('\0'));
        text.remove_prefix(std::min(one.size() + 1, text.size()));
        const Records part = parse_records(one, (execution_.folder / "results-rank-*.jsonl").string());
        check_resumable(part);
        for (const auto& [key, invocation] : part.invocations) {
          if (records_.add(invocation)) news_ += line_of(invocation);
        }
        for (const auto& [key, minimum] : part.minima) {
          if (records_.add(minimum)) news_ += line_of(minimum);
        }
      }
    }
  }

  /// Puts what was taken in into the journal, and only then lets the parts go.
  void store_news() {
    if (rank_ == 0 && !news_.empty()) journal_->append(news_);
    news_.clear();
    exchange("");
    for (const std::filesystem::path& path : own_parts()) {
      std::error_code gone;  // Hosts may share the folder.
      remove(path, gone);
    }
    exchange("");
  }

  std::vector<std::string> deal() {
    std::vector<Machine> machines;
    for (const auto& [rank, session] : sessions_) machines.push_back(session.machine);
    const std::vector<std::vector<std::string>> hands = deal_workloads(plan_, records_, machines);
    auto hand = hands.begin();
    for (auto& [rank, session] : sessions_) session.workloads = *hand++;
    return sessions_.contains(rank_) ? sessions_[rank_].workloads : std::vector<std::string>();
  }

  void open_session() {
    if (rank_ == 0 && execution_.fresh) journal_->start_afresh();
    if (rank_ == 0 && !records_.invocations.empty()) {
      execution_.show_note(fmt::format("Resuming from {}. --fresh would start again.",
                                       journal_path(execution_.folder).string()));
    }
    std::string opening;
    if (records_.plans.empty() || line_of(records_.plans.back()) != line_of(plan_)) {
      opening = line_of(records_.plans.emplace_back(plan_));
    }
    for (const auto& [rank, session] : sessions_) {
      if (!session.workloads.empty()) opening += line_of(records_.sessions.emplace_back(session));
    }
    news_.insert(0, opening);
    store_news();
  }

  const Preparation& preparation_;
  const Plan& plan_;
  const Execution& execution_;
  std::size_t rank_;
  std::optional<Journal> journal_;           // Or this rank's part.
  std::map<std::size_t, Session> sessions_;  // By the ranks that work.
  bool owns_parts_ = false;                  // It is the first on its host.
  Records records_;
  std::string news_;  // Lines that the journal lacks.
};

}  // namespace

Records execute(const Preparation& preparation, const Execution& execution) {
  return Coordinator(preparation, execution).run();
}

}  // namespace heapwright::bench
