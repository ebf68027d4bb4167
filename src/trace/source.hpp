#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "heapwright/base/progress.hpp"
#include "heapwright/trace/catalog.hpp"
#include "heapwright/trace/event.hpp"
#include "heapwright/trace/header.hpp"

namespace heapwright::trace {

/// One pass over a trace, in batches.
///
/// A source promises that every catalog id in a batch is in `catalog()`, that allocations are numbered in
/// order, and that no event names an object not yet allocated. It cannot know whether a slot is in range or
/// an object still alive: a consumer checks what it relies on, and calls `reject`.
class Source {
 public:
  Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;
  virtual ~Source() = default;

  /// The next events of the parts that were asked for, valid until the next call. Empty only at the end.
  virtual std::span<const Event> next() = 0;

  [[nodiscard]] virtual const Header& header() const = 0;
  [[nodiscard]] virtual const Catalog& catalog() const = 0;
  /// Valid once `next` has come back empty.
  [[nodiscard]] virtual const Ending& ending() const = 0;
  /// The events passed so far, delivered or not. Deaths are not events. Exact once `next` has come back
  /// empty.
  [[nodiscard]] virtual std::uint64_t event_count() const = 0;
  /// How much has been read, from 0 to 1.
  [[nodiscard]] virtual double fraction() const = 0;
  /// The file and the place of an event of the current batch, for a message.
  [[nodiscard]] virtual std::string locate(const Event& event) const = 0;

  /// Throws the `Error` for an event of the current batch that makes no sense.
  [[noreturn]] void reject(const Event& event, const std::string& cause) const;
};

/// Starts a new pass over one trace each time it is called, from any thread.
using Opener = std::function<std::unique_ptr<Source>(Parts)>;

/// Calls `visit` with each remaining event.
template <typename Visit>
void for_each_event(Source& source, const Progress& progress, Visit&& visit) {
  for (auto batch = source.next(); !batch.empty(); batch = source.next()) {
    for (const Event& event : batch) visit(event);
    progress(source.fraction());
  }
}

}  // namespace heapwright::trace
