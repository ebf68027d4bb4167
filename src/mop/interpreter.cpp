#include "heapwright/mop/interpreter.hpp"

#include <fmt/core.h>

#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/mop/machine/machine.hpp"
#include "heapwright/mop/program_of.hpp"

namespace heapwright::mop {
namespace {

struct LoadedProgram {
  explicit LoadedProgram(std::shared_ptr<const Program> source)
      : program(std::move(source)), image(*program) {}

  std::shared_ptr<const Program> program;
  Image image;
};

class InterpreterSource final : public trace::Source {
 public:
  InterpreterSource(std::shared_ptr<const LoadedProgram> loaded, std::uint64_t seed, trace::Parts parts)
      : loaded_(std::move(loaded)),
        machine_(loaded_->image, seed, parts | trace::kAllocations),
        header_{.features = trace::kHasLifetimes | trace::kHasUses | trace::kHasLoads | trace::kHasCalls |
                            (loaded_->image.has_requests ? trace::kHasRequests : 0U),
                .layout = kLayout,
                .properties = {{"producer", fmt::format("heapwright mop, seed {}", seed)}}} {}

  std::span<const trace::Event> next() override {
    while (running_ && machine_.pending_events() < kBatchSize) running_ = machine_.advance();
    return machine_.take_events();
  }

  [[nodiscard]] const trace::Header& header() const override { return header_; }
  [[nodiscard]] const trace::Catalog& catalog() const override { return machine_.catalog(); }
  [[nodiscard]] const trace::Ending& ending() const override { return ending_; }
  [[nodiscard]] std::uint64_t event_count() const override { return machine_.event_count(); }
  [[nodiscard]] double fraction() const override { return running_ ? machine_.fraction() : 1; }

  [[nodiscard]] const std::shared_ptr<const Program>& program() const { return loaded_->program; }

  /// Only an allocation knows its line.
  [[nodiscard]] std::string locate(const trace::Event& event) const override {
    const Image& image = loaded_->image;
    if (event.op != trace::Op::kAllocate) return image.program.file;
    const Point point = image.code.points[image.code.allocations[raw(event.site()) - 1]];
    return image.program.place_of(image.code.at(point).expr->at);
  }

 private:
  static constexpr std::size_t kBatchSize = 512;

  std::shared_ptr<const LoadedProgram> loaded_;
  Machine machine_;
  trace::Header header_;
  trace::Ending ending_;
  bool running_ = true;
};

}  // namespace

trace::Opener interpret(std::shared_ptr<const Program> program, std::uint64_t seed) {
  return [loaded = std::make_shared<const LoadedProgram>(std::move(program)),
          seed](trace::Parts parts) -> std::unique_ptr<trace::Source> {
    if ((parts & trace::kDeaths) == 0) return std::make_unique<InterpreterSource>(loaded, seed, parts);
    return heap::add_lifetimes(std::make_unique<InterpreterSource>(loaded, seed, parts | trace::kGraph),
                               parts);
  };
}

std::shared_ptr<const Program> program_of(const trace::Opener& open) {
  const auto source = open(trace::kAllocations);
  const auto* interpreter = dynamic_cast<const InterpreterSource*>(source.get());
  return interpreter != nullptr ? interpreter->program() : nullptr;
}

}  // namespace heapwright::mop
