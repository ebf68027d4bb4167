#include "fuzz/targets.hpp"

#include <stdexcept>

#include "classfile/bytes.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/gclog/figures.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/heap/summary.hpp"
#include "heapwright/mop/interpreter.hpp"
#include "heapwright/mop/parser.hpp"
#include "heapwright/mop/printer.hpp"
#include "heapwright/profile/profile.hpp"
#include "heapwright/sim/collectors.hpp"
#include "heapwright/sim/simulate.hpp"
#include "heapwright/trace/native/reader.hpp"
#include "heapwright/trace/text/reader.hpp"
#include "rewrite/rewriter.hpp"

namespace heapwright::fuzz {
namespace {

namespace fs = std::filesystem;

/// A few bytes may rightly declare gigabytes of objects or hours of work. The fuzzer would call that a fault.
bool is_small_job(trace::Source& source) {
  std::uint64_t work = 0;
  for_each_event(source, no_progress, [&](const trace::Event& event) {
    work += 1 + event.count + (event.op == trace::Op::kAllocate ? event.size() / 64 : 0);
  });
  return work < 100'000;
}

void analyze(trace::Opener open) {
  const auto source = open(trace::kEverything);
  if (!is_small_job(*source)) return;
  if (!source->header().has(trace::kHasLifetimes)) open = heap::keep_zombies(open);
  const heap::Summary summary = heap::summarize(open);
  // The trace chooses one consumer, so that each gets the input that the others would refuse.
  const auto collectors = sim::collector_types();
  const std::size_t choice = source->event_count() % (collectors.size() + 2);
  if (choice < collectors.size()) {
    sim::simulate(open, {.collector = std::string(collectors[choice].name),
                         .heap_bytes = 3 * summary.peak.live_bytes + 1024});
  } else if (!profile::why_no_profile(summary.header)) {
    profile::analyze(open, summary, {});
  }
}

class CountingRegistry final : public rewrite::Registry {
 public:
  std::uint32_t add_site(const rewrite::Place& /*place*/, std::string_view /*made*/) override {
    return ++count_;
  }
  std::uint32_t add_field(std::string_view /*owner*/, std::string_view /*name*/,
                          std::string_view /*type*/) override {
    return ++count_;
  }
  std::uint32_t add_constant() override { return ++count_; }
  void report(const std::string& /*what*/, const std::string& /*loss*/) override {}
  void add_method(const std::string& /*name*/, bool /*marked*/) override {}

 private:
  std::uint32_t count_ = 0;
};

}  // namespace

void read_native_trace(const fs::path& path) {
  analyze([path](trace::Parts parts) { return trace::native::open(path, parts); });
}

void read_text_trace(const fs::path& path) {
  analyze([path](trace::Parts /*parts*/) { return trace::text::open(path); });
}

void read_mop_program(const fs::path& path) {
  const mop::Program program = mop::parse_file(path);
  const std::string formatted = mop::print(program);
  try {
    if (mop::print(mop::parse(formatted, "formatted")) != formatted) fail("formatting it again changes it");
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
  // A program may rightly run for ever.
  struct LongEnough {};
  try {
    mop::take_census(program, 1, [steps = 0](double /*fraction*/) mutable {
      if (++steps == 4) throw LongEnough{};
    });
  } catch (const LongEnough&) {
    return;
  }
}

void read_gc_log(const fs::path& path) { gclog::figures_of(gclog::read_logs(std::span(&path, 1))); }

void read_class_file(const fs::path& path) {
  const std::string bytes = read_file(path);
  CountingRegistry registry;
  try {
    rewrite::rewrite_class(bytes, {}, record::Detail::kUses, registry, {.calls = bytes.size() % 2 == 0});
  } catch (const classfile::Unrewritable& cause) {
    fail("{}: {}", path.string(), cause.what());
  }
}

}  // namespace heapwright::fuzz
