#include "heapwright/report/stacks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <protozero/pbf_writer.hpp>
#include <vector>

#include "heapwright/base/text.hpp"
#include "heapwright/report/words.hpp"
#include "heapwright/trace/text/stream.hpp"

namespace heapwright::report {
namespace {

using profile::Area;
using protozero::pbf_writer;

/// Gives the contexts' weights in turn. Each passes its remainder on to the next, so that thousands of small
/// ones still add up to the profile's total.
class Weigher {
 public:
  Weigher(Weight weight, Bytes clock) : weight_(weight), clock_(std::max<Bytes>(clock, 1)) {}

  std::uint64_t next(const profile::Context& context) {
    switch (weight_) {
      case Weight::kWaste: return average(context.waste.wasted());
      case Weight::kDrag: return average(context.waste.drag);
      case Weight::kVoid: return average(context.waste.unused);
      case Weight::kLag: return average(context.waste.lag);
      case Weight::kLive: return average(context.waste.total());
      case Weight::kAllocatedBytes: return context.allocated.bytes;
      case Weight::kAllocatedObjects: break;
    }
    return context.allocated.objects;
  }

 private:
  Bytes average(Area area) {
    area += remainder_;
    remainder_ = area % clock_;
    return profile::average(area, clock_);
  }

  Weight weight_;
  Bytes clock_;
  Area remainder_ = 0;
};

/// The format has no escapes, so what its readers act on is spelled out as `printable` does: a semicolon,
/// a comment's or a formula's first letter, and in the last name a space, which comes before a count.
std::string collapsed_name(std::string_view name, bool is_last) {
  std::string text;
  for (const char letter : printable(name)) {
    const bool acts = letter == ';' || (is_last && letter == ' ') ||
                      (text.empty() && std::string_view("#=+-@\" ").find(letter) != std::string_view::npos);
    text += acts ? fmt::format("\\x{:02x}", letter) : std::string(1, letter);
  }
  return text;
}

/// The numbers in here are those of the fields of pprof's profile.proto.
class PprofWriter {
 public:
  PprofWriter() {
    string("");
    pbf_writer mapping(out_, 3);  // It says that there is nothing left to symbolize.
    mapping.add_uint64(1, kMapping);
    for (const protozero::pbf_tag_type has : {7, 8, 9}) mapping.add_bool(has, true);
  }

  void add_sample_type(std::string_view name, std::string_view unit, bool is_default) {
    add_message(1, {string(name), string(unit)});
    if (is_default) out_.add_uint64(14, string(name));
  }

  void add_comment(std::string_view text) { out_.add_uint64(13, string(text)); }

  std::uint64_t add_location(std::string_view method, std::string_view file, std::uint32_t line) {
    const std::pair names{string(method), string(file)};
    const auto [function, is_new] = functions_.try_emplace(names, functions_.size() + 1);
    // With a system name, pprof would demangle it as C++ and drop "<init>".
    if (is_new) add_message(5, {function->second, names.first, 0, names.second});
    pbf_writer location(out_, 4);
    location.add_uint64(1, ++locations_);
    location.add_uint64(2, kMapping);
    add_message(location, 4, {function->second, line});
    return locations_;
  }

  /// `stack` is innermost first.
  void add_sample(const std::vector<std::uint64_t>& stack, const std::vector<std::uint64_t>& values,
                  std::string_view class_name) {
    const std::uint64_t key = string("class");
    const std::uint64_t value = string(class_name);
    pbf_writer sample(out_, 2);
    sample.add_packed_uint64(1, stack.begin(), stack.end());
    sample.add_packed_uint64(2, values.begin(), values.end());
    add_message(sample, 3, {key, value});
  }

  [[nodiscard]] std::string gzipped() const {
    std::string packed;
    trace::text::OutputStream([&](std::string_view part) { packed += part; }, trace::text::Compression::kGzip)
        .write(bytes_, true);
    return packed;
  }

 private:
  static constexpr std::uint64_t kMapping = 1;

  /// One whose fields are numbers, from field 1 on.
  static void add_message(pbf_writer& parent, protozero::pbf_tag_type tag,
                          std::initializer_list<std::uint64_t> fields) {
    pbf_writer message(parent, tag);
    protozero::pbf_tag_type field = 0;
    for (const std::uint64_t number : fields) message.add_uint64(++field, number);
  }
  void add_message(protozero::pbf_tag_type tag, std::initializer_list<std::uint64_t> fields) {
    add_message(out_, tag, fields);
  }

  /// pprof prints its strings as they are.
  std::uint64_t string(std::string_view text) {
    const auto [entry, is_new] = strings_.try_emplace(printable(to_utf8(text)), strings_.size());
    if (is_new) out_.add_string(6, entry->first);
    return entry->second;
  }

  std::string bytes_;
  pbf_writer out_{bytes_};
  std::map<std::string, std::uint64_t> strings_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint64_t> functions_;
  std::uint64_t locations_ = 0;
};

}  // namespace

std::string collapsed_stacks(const profile::Profile& profile, Weight weight) {
  std::vector<std::string> frames;
  for (const trace::Frame& frame : profile.frames) {
    const std::string line = frame.line == 0 ? "" : fmt::format(":{}", frame.line);
    frames.push_back(collapsed_name(frame.method + line, false) + ';');
  }
  Weigher weigher(weight, profile.clock);
  std::map<std::string, std::uint64_t> stacks;
  for (const profile::Context& context : profile.contexts) {
    const std::uint64_t amount = weigher.next(context);
    if (amount == 0) continue;
    std::string stack;
    for (const std::uint32_t frame : context.frames) stack += frames[frame];
    stacks[stack + collapsed_name(profile.sites[context.site].class_name, true)] += amount;
  }
  std::string text;
  for (const auto& [stack, amount] : stacks) text += fmt::format("{} {}\n", stack, amount);
  return text;
}

std::string pprof_profile(const profile::Profile& profile, const profile::SourceTree& sources, Weight shown) {
  PprofWriter writer;
  std::vector<Weigher> weighers;
  for (const std::string_view name : kWeightNames) {
    const auto weight = static_cast<Weight>(weighers.size());
    writer.add_sample_type(name, weight == Weight::kAllocatedObjects ? "count" : "bytes", weight == shown);
    weighers.emplace_back(weight, profile.clock);
  }
  for (const std::string& caveat : caveats(profile.ending)) writer.add_comment(caveat);

  std::vector<std::uint64_t> locations;
  for (const trace::Frame& frame : profile.frames) {
    const auto file = sources.find(frame);
    locations.push_back(
        writer.add_location(frame.method, file ? file->string() : path_in_package(frame), frame.line));
  }
  for (const profile::Context& context : profile.contexts) {
    const std::string& class_name = profile.sites[context.site].class_name;
    std::vector<std::uint64_t> stack;
    for (const std::uint32_t frame : context.frames) stack.push_back(locations[frame]);
    std::ranges::reverse(stack);
    if (stack.empty()) stack.push_back(writer.add_location(class_name, "", 0));  // Else pprof hides it.
    std::vector<std::uint64_t> values;
    for (Weigher& weigher : weighers) values.push_back(weigher.next(context));
    writer.add_sample(stack, values, class_name);
  }
  return writer.gzipped();
}

std::string path_in_package(const trace::Frame& frame) {
  if (frame.file.empty()) return "";
  std::string folder = frame.method.substr(0, frame.method.rfind('.'));
  folder.resize(folder.rfind('.') + 1);
  std::ranges::replace(folder, '.', '/');
  return folder + frame.file;
}

}  // namespace heapwright::report
