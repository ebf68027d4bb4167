#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "heapwright/heap/summary.hpp"

// Phrases that the terminal and the page share, so that they never disagree.

namespace heapwright::report {

/// "1 thread", "1,200 threads".
std::string counted(std::uint64_t count, std::string_view noun);
/// "4.2%", "37%", "<0.1%". Only the whole is "100%", and a part of nothing is "0%".
std::string format_share(std::uint64_t part, std::uint64_t whole);
/// "12 ms", "1.50 s", "3 min 20 s".
std::string format_time(std::chrono::microseconds time);

/// The most of a name that a sentence or a row holds.
inline constexpr std::size_t kMaxName = 120;
/// `text` made `printable`, with "…" for its middle if it has more than `limit` bytes.
std::string shortened(std::string_view text, std::size_t limit);
/// "File.java:12", or as much of that as is known.
std::string place_of(const trace::Frame& frame);

/// "after 1.20 GB of allocation, 3.10 s into the recording".
std::string when(const heap::Moment& moment, const heap::Summary& summary);
/// The kinds of event that a trace holds: "allocations", "stores", "uses" and so on.
std::vector<std::string_view> contents(const trace::Header& header);
/// Where a trace came from and what it holds, as labels and values.
std::vector<std::pair<std::string, std::string>> trace_facts(const heap::Summary& summary);
/// What limits the figures drawn from a trace, a sentence each.
std::vector<std::string> caveats(const trace::Ending& ending);

}  // namespace heapwright::report
