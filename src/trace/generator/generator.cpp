#include "heapwright/trace/generator/generator.hpp"

#include <algorithm>

#include "heapwright/base/error.hpp"
#include "heapwright/trace/generator/classes.hpp"
#include "heapwright/trace/generator/program.hpp"

namespace heapwright::trace {
namespace {

GeneratorOptions completed(GeneratorOptions options) {
  constexpr Bytes kLargestDefault = 16 * kMiB;
  if (options.live_size == 0) {  // Small enough to be turned over many times.
    options.live_size = std::clamp(options.events / 2, GeneratorOptions::kMinLiveSize, kLargestDefault);
  }
  if (options.live_size < GeneratorOptions::kMinLiveSize ||
      options.live_size > GeneratorOptions::kMaxLiveSize) {
    fail("the live size must be between {} and {}", format_bytes(GeneratorOptions::kMinLiveSize),
         format_bytes(GeneratorOptions::kMaxLiveSize));
  }
  if (options.threads == 0 || options.threads > GeneratorOptions::kMaxThreads) {
    fail("the number of threads must be between 1 and {}", format_count(GeneratorOptions::kMaxThreads));
  }
  return options;
}

class Generator final : public Source {
 public:
  Generator(const GeneratorOptions& options, Parts parts)
      : total_(options.events),
        parts_(parts | kAllocations),
        program_(options, made_),
        catalog_(generator::make_catalog(program_.static_count(), options.threads)),
        header_{.features = kHasUses | kHasLoads | kHasOffsets,
                .layout = generator::kLayout,
                .properties = {{"producer", fmt::format("heapwright generate, seed {}", options.seed)}}} {}

  std::span<const Event> next() override {
    constexpr std::size_t kBatchSize = 512;
    batch_.clear();
    while (batch_.empty() && count_ < total_) {
      if (count_ > 0) made_.clear();
      while (made_.size() < kBatchSize) program_.step(count_);
      made_.resize(std::min<std::uint64_t>(made_.size(), total_ - count_));
      count_ += made_.size();
      if (parts_ == kEverything) return made_;
      std::ranges::copy_if(made_, std::back_inserter(batch_),
                           [&](const Event& event) { return wanted(event); });
    }
    return batch_;
  }

  [[nodiscard]] const Header& header() const override { return header_; }
  [[nodiscard]] const Catalog& catalog() const override { return catalog_; }
  [[nodiscard]] const Ending& ending() const override { return ending_; }
  [[nodiscard]] std::uint64_t event_count() const override { return count_; }
  [[nodiscard]] double fraction() const override {
    return static_cast<double>(count_ + 1) / (static_cast<double>(total_) + 1);
  }
  [[nodiscard]] std::string locate(const Event& event) const override {
    auto before = &event - (parts_ == kEverything ? made_ : batch_).data();
    const auto found =
        std::ranges::find_if(made_, [&](const Event& made) { return wanted(made) && before-- == 0; });
    return fmt::format("generated event {}", count_ - static_cast<std::uint64_t>(made_.end() - found) + 1);
  }

 private:
  [[nodiscard]] bool wanted(const Event& event) const { return (part_of(event.op) & parts_) != 0; }

  std::uint64_t total_;
  Parts parts_;
  std::vector<Event> made_;
  std::vector<Event> batch_;
  generator::Program program_;
  Catalog catalog_;
  Header header_;
  Ending ending_;
  std::uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Source> generate(const GeneratorOptions& options, Parts parts) {
  return std::make_unique<Generator>(completed(options), parts);
}

}  // namespace heapwright::trace
