#pragma once

#include <array>

#include "command.hpp"

namespace heapwright::cli {

// Each is in the file of its name under commands/. It declares its arguments and returns what to do with
// them.
Action advise(Command& command);
Action annotate(Command& command);
Action bench_runtimes(Command& command);
Action calibrate(Command& command);
Action check_budgets(Command& command);
Action compare_studies(Command& command);
Action convert(Command& command);
Action diff(Command& command);
Action distribute(Command& command);
Action evaluate_model(Command& command);
Action events(Command& command);
Action generate(Command& command);
Action info(Command& command);
Action list_runtimes(Command& command);
Action liveness(Command& command);
Action minheap(Command& command);
Action mop_annotate(Command& command);
Action mop_check(Command& command);
Action mop_emit(Command& command);
Action mop_fmt(Command& command);
Action mop_lift(Command& command);
Action mop_liveness(Command& command);
Action mop_nullify(Command& command);
Action mop_random(Command& command);
Action mop_run(Command& command);
Action predict(Command& command);
Action profile_trace(Command& command);
Action read_gc_logs(Command& command);
Action record_trace(Command& command);
Action report_trace(Command& command);
Action run(Command& command);
Action show_heap(Command& command);
Action simulate(Command& command);
Action sweep_grid(Command& command);

struct CommandEntry {
  const char* name;
  Action (*define)(Command&);
};

/// In the order of `--help`. A name of two words is a command of a group.
inline constexpr std::array kCommands{
    // clang-format off
    CommandEntry{"run", run},
    CommandEntry{"record", record_trace},
    CommandEntry{"report", report_trace},
    CommandEntry{"info", info},
    CommandEntry{"advise", advise},
    CommandEntry{"predict", predict},
    CommandEntry{"calibrate", calibrate},
    CommandEntry{"gclog", read_gc_logs},
    CommandEntry{"profile", profile_trace},
    CommandEntry{"heap", show_heap},
    CommandEntry{"annotate", annotate},
    CommandEntry{"diff", diff},
    CommandEntry{"check", check_budgets},
    CommandEntry{"events", events},
    CommandEntry{"sim", simulate},
    CommandEntry{"sweep", sweep_grid},
    CommandEntry{"minheap", minheap},
    CommandEntry{"liveness", liveness},
    CommandEntry{"model", evaluate_model},
    CommandEntry{"dist", distribute},
    CommandEntry{"mop check", mop_check},
    CommandEntry{"mop fmt", mop_fmt},
    CommandEntry{"mop random", mop_random},
    CommandEntry{"mop emit", mop_emit},
    CommandEntry{"mop run", mop_run},
    CommandEntry{"mop lift", mop_lift},
    CommandEntry{"mop liveness", mop_liveness},
    CommandEntry{"mop annotate", mop_annotate},
    CommandEntry{"mop nullify", mop_nullify},
    CommandEntry{"bench", bench_runtimes},
    CommandEntry{"compare", compare_studies},
    CommandEntry{"runtimes", list_runtimes},
    CommandEntry{"convert", convert},
    CommandEntry{"generate", generate},
    // clang-format on
};

}  // namespace heapwright::cli
