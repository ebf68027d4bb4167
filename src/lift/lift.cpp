#include "heapwright/lift/lift.hpp"

#include <algorithm>
#include <future>
#include <memory>

#include "heapwright/base/error.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/lift/application.hpp"
#include "heapwright/lift/compress.hpp"
#include "heapwright/lift/model.hpp"
#include "heapwright/lift/transcribe.hpp"
#include "heapwright/lift/window.hpp"
#include "heapwright/lift/writer.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/printer.hpp"
#include "heapwright/trace/read_ahead.hpp"

namespace heapwright::lift {
namespace {

/// A model gains little from more.
constexpr Bytes kLargestModel = 512 * kKiB;
constexpr Bytes kTextPerEpoch = 300;
constexpr Bytes kMostEpochs = 1024;

Progress stage(const Progress& progress, double from, double to) {
  return [=](double fraction) { progress(from + (to - from) * fraction); };
}

trace::Opener part_to_lift(trace::Opener open, const Options& options) {
  if (options.window != Window{}) open = cut_window(std::move(open), options.window);
  if (options.application) open = keep_application(std::move(open));
  return trace::with_read_ahead(std::move(open));
}

/// The interpreter is the slower half, so the search for deaths is left to the reader's thread.
trace::Opener trace_of(std::shared_ptr<const mop::Program> program) {
  return [open = trace::with_read_ahead(mop::interpret(std::move(program)))](trace::Parts parts) {
    return heap::add_lifetimes(open(static_cast<trace::Parts>(parts & ~trace::kDeaths) | trace::kGraph),
                               parts);
  };
}

class Lifter {
 public:
  Lifter(const trace::Opener& open, const std::string& name, const Options& options, const Progress& progress)
      : open_(part_to_lift(open, options)), name_(name), options_(options), progress_(progress) {}

  Lifted run() {
    if (options_.model || !replay()) model();
    const auto program = std::make_shared<const mop::Program>(mop::parse(lifted_.text, name_));
    count(*program);
    if (options_.check) {
      const heap::Summary& before = original();
      lifted_.fidelity =
          compare(before, heap::summarize(trace_of(program), stage(progress_, 0.7, 1)), renamings_);
    }
    return std::move(lifted_);
  }

 private:
  const heap::Summary& original() {
    start_summary();
    lifted_.ending = original_.get().ending;
    return original_.get();
  }

  void start_summary() {
    if (!original_.valid())
      original_ = std::async(std::launch::async, [this] { return heap::summarize(open_); });
  }

  /// Whether it is within the budget.
  bool adopt(Draft draft, std::string_view heading) {
    lifted_.text = mop::print(mop::parse(std::string(heading) + draft.text, name_));
    lifted_.makeup = draft.makeup;
    renamings_ = std::move(draft.renamings);
    return lifted_.text.size() <= options_.budget();
  }

  bool replay() {
    lifted_.replay_size = 0;
    const Survey future = survey(open_, options_, stage(progress_, 0, 0.1));
    lifted_.ending = future.ending;
    lifted_.is_too_irregular = future.too_irregular;
    if (future.too_long || future.too_irregular) return false;
    Types types(future.catalog, future.header.layout);
    Origins origins(future.catalog, options_);
    std::optional<Script> script = transcribe(open_, future, types, origins, stage(progress_, 0.1, 0.4));
    if (!script) return false;
    if (options_.check) start_summary();  // What follows leaves a core free.
    Grammar grammar;
    Encoding encoding = encode(*script, future, grammar);
    const std::vector<StepId> bodies =
        compress(std::move(encoding.sequence), grammar, stage(progress_, 0.45, 0.65));
    Names names;
    types.finish(names, options_.anonymize);
    const std::vector<Plan> plans =
        plan(grammar, bodies, encoding, future, types, origins, options_.most_code);
    Draft draft = write_replay({options_, types, origins, *script, encoding, grammar, bodies, plans}, names);
    lifted_.replay_size = draft.text.size();
    if (draft.text.size() > options_.budget()) return false;
    if (!adopt(std::move(draft), options_.uses
                                     ? "// A replay of a trace, made by `heapwright mop lift --uses`.\n"
                                     : "// A replay of a trace, made by `heapwright mop lift`.\n")) {
      lifted_.replay_size = lifted_.text.size();
      return false;
    }
    lifted_.replay_size.reset();
    return true;
  }

  void model() {
    lifted_.form = Lifted::Form::kModel;
    Bytes size = std::min(options_.budget(), kLargestModel);
    const auto epochs = static_cast<std::uint32_t>(std::clamp<Bytes>(size / kTextPerEpoch, 1, kMostEpochs));
    const Cohorts cohorts = count_cohorts(open_, original(), epochs, options_, stage(progress_, 0.65, 0.7));
    for (; !adopt(write_model(cohorts, original(), options_, size),
                  "// A model of a trace, made by `heapwright mop lift`.\n");
         size = size * 4 / 5) {
      if (size > kKiB) continue;
      fail("{}: no program fits in {}: the smallest model of this trace takes about {}", name_,
           format_bytes(options_.budget()), format_bytes(lifted_.text.size()));
    }
  }

  void count(const mop::Program& program) {
    lifted_.classes = program.classes.size() - mop::kBuiltinCount;
    lifted_.methods = program.methods.size();
    for (const mop::Table& table : program.tables) lifted_.table_entries += table.values.size();
    for (const mop::Method& method : program.methods) {
      mop::for_each_statement(method.body, [&](const mop::Stmt& statement) {
        lifted_.loops += statement.kind == mop::Stmt::Kind::kLoop ? 1 : 0;
        lifted_.marked_statements += statement.annotations.size();
      });
    }
  }

  trace::Opener open_;
  const std::string& name_;
  const Options& options_;
  const Progress& progress_;
  std::shared_future<heap::Summary> original_;
  std::vector<std::pair<std::string, std::string>> renamings_;
  Lifted lifted_;
};

}  // namespace

Lifted lift(const trace::Opener& open, const std::string& name, const Options& options,
            const Progress& progress) {
  return Lifter(open, name, options, progress).run();
}

}  // namespace heapwright::lift
