#pragma once

#include <optional>
#include <string>

#include "heapwright/lift/draft.hpp"
#include "heapwright/lift/fidelity.hpp"
#include "heapwright/lift/options.hpp"
#include "heapwright/trace/source.hpp"

namespace heapwright::lift {

struct Lifted {
  enum class Form : std::uint8_t {
    kReplay,  ///< It makes every allocation and store of the trace.
    kModel,   ///< It has the trace's counts and lifetimes, but not its order, links or threads.
  };

  std::string text;
  Form form = Form::kReplay;
  /// For a model that was not asked for: about how long the replay would be, or zero if it was not finished.
  std::optional<Bytes> replay_size;
  bool is_too_irregular = false;  ///< For a replay to be tried.
  Makeup makeup;
  std::uint64_t classes = 0;
  std::uint64_t methods = 0;
  std::uint64_t loops = 0;
  std::uint64_t table_entries = 0;
  std::uint64_t marked_statements = 0;
  trace::Ending ending;  ///< Of the trace.
  std::optional<Fidelity> fidelity;
};

/// Makes a MOP program of a trace that has lifetimes. `name` is the program's, for messages.
Lifted lift(const trace::Opener& open, const std::string& name, const Options& options,
            const Progress& progress = no_progress);

}  // namespace heapwright::lift
