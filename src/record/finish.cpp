#include "heapwright/record/finish.hpp"

#include <fmt/format.h>

#include <atomic>

#include "heapwright/base/error.hpp"
#include "heapwright/base/read_ahead.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/base/version.hpp"
#include "heapwright/record/translator.hpp"
#include "heapwright/trace/arguments.hpp"

namespace heapwright::record {
namespace {

/// The backward pass takes about this share of the time.
constexpr double kBackwardShare = 0.25;
constexpr std::size_t kMaxWarnings = 100;

trace::Header header_of(const Spooled& spooled) {
  const Settings& settings = spooled.settings;
  const Detail detail = settings.detail;
  const bool merges = detail == Detail::kUses || !settings.classes_with_uses.empty();
  trace::Header header{trace::kHasLifetimes,      merges ? settings.merge_span : 0,
                       spooled.notes.jvm->layout, spooled.notes.jvm->properties,
                       settings.stack_span,       settings.classes_with_uses};
  if (detail != Detail::kStores) header.features |= trace::kHasUses | trace::kHasLoads;
  if (detail == Detail::kUnmerged) header.features |= trace::kHasOffsets;
  if (settings.calls) header.features |= trace::kHasCalls;
  if (!settings.event_methods.empty()) header.features |= trace::kHasRequests;
  header.properties["producer"] = fmt::format("heapwright {}", version());
  header.properties["command"] = to_utf8(fmt::format("{}", fmt::join(spooled.command, " ")));
  header.properties["arguments"] = trace::encode_arguments(spooled.command);
  header.properties["directory"] = to_utf8(spooled.directory.string());
  if (spooled.notes.non_heap != 0)
    header.properties["non_heap_bytes"] = std::to_string(spooled.notes.non_heap);
  return header;
}

trace::Ending ending_of(const Spooled& spooled, std::uint64_t lost) {
  trace::Ending ending{.complete = spooled.notes.stop.has_value(),
                       .stop_reason = spooled.notes.stop.value_or("the JVM was killed, or crashed"),
                       .warnings = spooled.notes.warnings,
                       .exit_status = spooled.exit_status};
  if (const std::size_t count = ending.warnings.size(); count > kMaxWarnings) {
    ending.warnings.resize(kMaxWarnings);
    ending.warnings.push_back(fmt::format("{} more methods or classes lack hooks.", count - kMaxWarnings));
  }
  if (lost > 0) {
    ending.warnings.push_back(fmt::format(
        "Events left out, since they name an object or a field that was not recorded: {}.", lost));
  }
  return ending;
}

class ForwardPass {
 public:
  ForwardPass(const Spooled& spooled, const RecordFile& records, const Foresight& foresight)
      : spooled_(spooled), records_(records), foresight_(foresight), blocks_(records.block_count()) {}

  /// Lowers the number of blocks to take until their trace is within `limit`, which only a trial can tell.
  void fit(Bytes limit, const Progress& progress) {
    for (;;) {
      const Bytes size = run([](std::string_view) {}, limit, progress, {}).size;
      if (size <= limit) return;
      constexpr double kMargin = 0.95;
      const double share = kMargin * static_cast<double>(limit) / static_cast<double>(size);
      blocks_ = static_cast<std::uint64_t>(static_cast<double>(taken_) * share);
      if (blocks_ == 0)
        fail("--max-size {} is too small for the names of the program's classes", format_bytes(limit));
    }
  }

  /// Gives up soon after passing `limit`.
  Finished run(const trace::native::Writer::Output& output, Bytes limit, const Progress& progress,
               const BirthObserver& observer) {
    std::atomic<Bytes> size = 0;
    const auto counted = [&](std::string_view bytes) {
      size += bytes.size();
      output(bytes);
    };
    Names names(spooled_.notes, foresight_.virtual_threads);
    const trace::Header header = header_of(spooled_);
    trace::native::Writer writer(counted, header, names.catalog());
    Translator translator(names, header, spooled_.settings.max_objects, writer, observer);
    ReadAhead<Work> work([this, index = std::size_t{0}](Work& next) mutable {
      records_.read(index, next.block);
      next.ahead.resize(next.block.records.size());
      std::ignore = foresight_.flags.read_at(next.block.first, next.ahead);
      return ++index < blocks_;
    });
    bool has_ids = true;
    for (taken_ = 0; taken_ < blocks_ && has_ids && size <= limit; ++taken_) {
      const Work& next = work.next();
      has_ids = translator.take(next.block.records, next.ahead);
      progress(static_cast<double>(taken_) / static_cast<double>(blocks_));
    }
    translator.finish();

    trace::Ending ending = ending_of(spooled_, translator.lost_count());
    if (header.has(trace::kHasRequests) && translator.request_count() == 0) {
      ending.warnings.emplace_back(
          "No event method was called while recording, so the trace has no request.");
    }
    if (!has_ids || taken_ < records_.block_count()) {
      ending.complete = true;
      ending.stop_reason = has_ids ? kSizeReached : kObjectsReached;
    }
    writer.finish(ending);
    return {ending, size, translator.object_count()};
  }

 private:
  struct Work {
    RecordFile::Block block;
    std::string ahead;
  };

  const Spooled& spooled_;
  const RecordFile& records_;
  const Foresight& foresight_;
  std::uint64_t blocks_;
  std::uint64_t taken_ = 0;
};

}  // namespace

Finished finish(const Spooled& spooled, File scratch, OutputFile& output, const Progress& progress,
                const BirthObserver& observer) {
  const RecordFile records(spooled.events);
  const Foresight foresight =
      look_ahead(records, spooled.settings.detail != Detail::kStores, std::move(scratch),
                 [&](double done) { progress(done * kBackwardShare); });
  const auto forward = [&](double done) { progress(kBackwardShare + done * (1 - kBackwardShare)); };
  ForwardPass pass(spooled, records, foresight);
  if (spooled.settings.max_size != 0) pass.fit(spooled.settings.max_size, forward);
  return pass.run([&](std::string_view bytes) { output.write(bytes); }, ~Bytes{0}, forward, observer);
}

}  // namespace heapwright::record
