#include "heapwright/bench/planner.hpp"

#include <xxhash.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "heapwright/base/error.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/bench/harnesses.hpp"
#include "heapwright/bench/machine.hpp"
#include "heapwright/mop/parser.hpp"

namespace heapwright::bench {
namespace {

const mop::Parameter* parameter_of(const mop::Program& program, const std::string& name) {
  const auto found = std::ranges::find(program.parameters, name, &mop::Parameter::name);
  return found == program.parameters.end() ? nullptr : &*found;
}

std::optional<std::int64_t> value_at(const mop::Program& program, const std::string& name, const Level& level,
                                     double scale) {
  const mop::Parameter* parameter = parameter_of_axis(program, name);
  if (parameter == nullptr) {
    if (level.multiple != 1) fail("{}: it has no 'param {}' to vary", program.file, name);
    return std::nullopt;
  }
  const std::int64_t base = level.multiple > 0 ? parameter->value : level.value;
  const double factor = scale * (level.multiple > 0 ? level.multiple : 1);
  if (factor == 1) return base;
  return std::llround(std::clamp(factor * static_cast<double>(base), 1.0, 0x1p62));
}

class Planner {
 public:
  explicit Planner(const Study& study) : study_(study) {}

  Preparation run() && {
    Plan& plan = made_.plan;
    plan = {.title = study_.title, .method = study_.method, .claims = study_.claims};
    if (study_.workloads.empty())
      fail("the study has no workload: name a .mop file, or add a [workload.NAME]");
    for (const Workload& workload : study_.workloads) {
      if (std::ranges::count(study_.workloads, workload.name, &Workload::name) > 1) {
        fail("two workloads are called {}", printable(workload.name));
      }
    }
    for (const Claim& claim : study_.claims) check_names(claim);
    for (const Grid& grid : study_.grids) add_grid(grid);
    if (plan.cells.empty()) fail("none of the runtimes is installed: see 'heapwright runtimes'");
    for (const std::string& assignment : study_.set) {
      if (!assigned_.contains(assignment))
        fail("--set {}: no workload has that param", printable(assignment));
    }
    // A report reads best with a workload's cells together, whichever grids they are from.
    std::ranges::stable_sort(plan.cells, {},
                             [&](const Cell& cell) { return &plan.workload(cell.setup.workload); });
    return std::move(made_);
  }

 private:
  [[nodiscard]] const Workload& declared(const std::string& name) const {
    const auto found = std::ranges::find(study_.workloads, name, &Workload::name);
    if (found == study_.workloads.end()) fail("the study has no workload called '{}'", printable(name));
    return *found;
  }

  /// A mistyped name would just choose no cell.
  void check_names(const Claim& claim) const {
    std::vector<std::string> runtimes;
    for (const auto& [runtime, figure] : claim.published) runtimes.push_back(runtime);
    if (!claim.relative_to.empty()) runtimes.push_back(claim.relative_to);
    for (const Selector* selector : {&claim.of, &claim.over}) {
      for (const auto& [axis, values] : *selector) {
        if (axis == "runtime") runtimes.insert(runtimes.end(), values.begin(), values.end());
        if (axis == "workload")
          std::ranges::for_each(values, [&](const auto& name) { std::ignore = declared(name); });
      }
    }
    for (const std::string& name : runtimes) {
      if (std::ranges::count(runtime_names(study_), name.substr(0, name.find('#'))) > 0) continue;
      fail("the claim '{}' names '{}', which is no runtime", printable(claim.text), printable(name));
    }
  }

  const mop::Program& program_of(const std::string& name) {
    if (made_.programs.contains(name)) return made_.programs.at(name);
    Workload workload = declared(name);
    mop::Program program = mop::parse_file(workload.file);
    for (const std::string& assignment : study_.set) {
      if (parameter_of(program, assignment.substr(0, assignment.find('='))) == nullptr) continue;
      const std::string start = assignment.substr(0, assignment.find('=')) + '=';
      std::erase_if(workload.set, [&](const std::string& earlier) { return earlier.starts_with(start); });
      workload.set.push_back(assignment);
      assigned_.insert(assignment);
    }
    mop::set_parameters(program, workload.set);
    workload.digest = fmt::format("{:016x}", XXH3_64bits(program.text.data(), program.text.size()));
    made_.plan.workloads.push_back(std::move(workload));
    return made_.programs.emplace(name, std::move(program)).first->second;
  }

  /// Gives whether it is installed.
  bool add_runtime(const std::string& name, const std::string& label, bool may_be_missing) {
    if (made_.toolchains.contains(label)) return true;
    Installation found = find_installation(study_, name);
    if (!found.toolchain) {
      if (!may_be_missing) fail("{}: {}", printable(name), found.problem);
      if (missing_.insert(name).second) made_.left_out.push_back(std::move(found));
      return false;
    }
    found.configuration.name = label;
    made_.plan.runtimes.push_back(std::move(found.configuration));
    made_.toolchains.emplace(label, *found.toolchain);
    return true;
  }

  void add_grid(const Grid& grid) {
    for (const Size& heap : grid.heaps) {
      if (heap.bytes <= memory_) continue;
      fail("a heap of {} is more than this machine's memory, {}", format_bytes(heap.bytes),
           format_bytes(memory_));
    }
    std::vector<std::string> workloads = grid.workloads;
    for (const Workload& workload : study_.workloads) {
      if (grid.workloads.empty()) workloads.push_back(workload.name);
    }
    for (const std::string& workload : workloads) program_of(workload);
    std::vector<std::string> runtimes;
    std::map<std::string, int> mentions;
    for (const std::string& name : grid.runtimes.empty() ? runtime_names(study_) : grid.runtimes) {
      const std::string label = ++mentions[name] > 1 ? fmt::format("{}#{}", name, mentions[name]) : name;
      if (add_runtime(name, label, grid.runtimes.empty() || study_.skip_missing)) runtimes.push_back(label);
    }
    for (const std::string& workload : workloads) {
      const mop::Program& program = program_of(workload);
      for (const Level& size : grid.sizes) {
        for (const Level& threads : grid.threads) {
          const Setup setup{workload, "", value_at(program, "size", size, study_.scale),
                            value_at(program, "threads", threads, 1)};
          for (const Size& heap : grid.heaps)
            add_cells({setup, heap, size.label(), threads.label()}, grid, runtimes);
        }
      }
    }
  }

  void add_cells(Cell cell, const Grid& grid, const std::vector<std::string>& runtimes) {
    for (const std::string& runtime : runtimes) {
      const Harness& harness = *find_harness(made_.plan.runtime(runtime).base);
      cell.setup.runtime = runtime;
      for (const bool compressed : grid.compressed_references) {
        for (const bool escape : grid.escape_analysis) {
          cell.setup.compressed_references = compressed && harness.can_compress;
          cell.setup.escape_analysis = escape && harness.has_escape_analysis;
          if (places_.insert(place_of(cell)).second) made_.plan.cells.push_back(cell);
          if (places_.size() > kMostCells) fail("a study has at most {} cells", format_count(kMostCells));
        }
      }
    }
  }

  const Study& study_;
  Bytes memory_ = Machine::here().memory;
  Preparation made_;
  std::set<Place> places_;
  std::set<std::string> assigned_;
  std::set<std::string> missing_;
};

}  // namespace

const mop::Parameter* parameter_of_axis(const mop::Program& program, const std::string& axis) {
  const mop::Parameter* own = parameter_of(program, axis);
  return own != nullptr ? own : parameter_of(program, axis == "size" ? "rounds" : "copies");
}

Preparation prepare(const Study& study) { return Planner(study).run(); }

}  // namespace heapwright::bench
