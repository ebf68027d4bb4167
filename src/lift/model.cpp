#include "heapwright/lift/model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include <map>
#include <optional>

#include "heapwright/lift/source_text.hpp"
#include "heapwright/lift/types.hpp"

namespace heapwright::lift {
namespace {

/// Rough lengths of text, by which the budget is shared out.
constexpr Bytes kClassText = 200;
constexpr Bytes kFieldText = 25;
constexpr Bytes kRowText = 10;

/// No larger object is left out to make up for an array of the model's own.
constexpr Bytes kLargestDropped = 256;
constexpr std::size_t kAgeQuantiles = 4;
/// Survivors that have a reference field are linked in lists, of about this length at most.
constexpr std::uint64_t kListLength = 16;

constexpr std::string_view kModelMethods = R"(
// Objects that die in the epoch of their birth. Each stays in `recent` for about as long as it lived.
void flash(Object[] recent, int made, int kind, int count) {{
  Loop(i, made, made + count, 1) {{
    recent[i % {ring}] = null
    int hold = holds[kind * {quantiles} + i % {quantiles}]
    If (hold == 0) {{
      make(makers[kind], lengths[kind], null)
    }} Else {{
      recent[(i + hold + 1) % {ring}] = make(makers[kind], lengths[kind], null)
    }}
  }}
}}

// Objects that live longer. Each holds the one that it displaces.
void settle(Object[] spine, int width, int made, int kind, int count) {{
  Loop(i, made, made + count, 1) {{ spine[i % width] = make(makers[kind], lengths[kind], spine[i % width]) }}
}}

// For each epoch, the schedule has the count of its groups. A group is the epoch of its death, its width,
// the count of its rows, and those: count * {kinds} + kind. `wheel[e]` holds all that dies in epoch e.
void run(int c) {{
  Object[] wheel = NewArray(Object, {epochs} + 2, 1)
  Object[] recent = NewArray(Object, {ring}, 1)
  Roots.slots[c] = wheel
  int flashed = 0
  Loop(round, 0, rounds, 1) {{
    wheel[{epochs} + 1] = null
    int at = 0
    Loop(epoch, 0, {epochs}, 1) {{
      wheel[epoch] = null
      at = at + 1
      Loop(group, 0, schedule[at - 1], 1) {{
        int width = schedule[at + 1]
        int settled = 0
        Object[] spine
        If (width > 0) {{
          spine = NewArray(Object, width + 1, 1)
          spine[width] = wheel[schedule[at]]
          wheel[schedule[at]] = spine
        }}
        Loop(row, at + 3, at + 3 + schedule[at + 2], 1) {{
          int count = schedule[row] / {kinds}
          If (width == 0) {{
            flash(recent, flashed, schedule[row] % {kinds}, count)
            flashed = flashed + count
          }} Else {{
            settle(spine, width, settled, schedule[row] % {kinds}, count)
            settled = settled + count
          }}
        }}
        spine = null
        at = at + 3 + schedule[at + 2]
      }}
    }}
    wheel[{epochs}] = null
  }}
}}

)";

class ModelWriter {
 public:
  ModelWriter(const Cohorts& cohorts, const heap::Summary& summary, const Options& options)
      : cohorts_(cohorts),
        summary_(summary),
        options_(options),
        types_(cohorts.catalog, summary.header.layout),
        ring_(std::bit_floor(std::clamp<Bytes>(summary.peak.live_bytes / 1000, 4, 4096))) {}

  Draft write(Bytes size) {
    choose_kinds(size / 3);
    Names names;
    for (const char* word : {"makers", "epoch", "group", "row", "width", "count", "kind", "made", "hold",
                             "flashed", "settled", "length"}) {
      names.claim(word);
    }
    types_.finish(names, options_.anonymize);
    const std::string maker = maker_text();
    const std::string classes = types_.declarations() + "class Roots { static Object[] slots }\n\n";
    const Bytes spent =
        2 * maker.size() + classes.size() + kModelMethods.size() + 3 * kRowText * kinds_.size();
    // Every kind takes a row. With none to spare, all of a common kind would be alive at once.
    const std::size_t rows =
        std::max<std::size_t>((size - std::min(size, spent)) / kRowText, 2 * kinds_.size());
    const std::vector<std::int64_t> schedule = make_schedule(merge_cohorts(rows));

    std::vector<std::int64_t> makers;
    std::vector<std::int64_t> lengths;
    std::vector<std::int64_t> holds;
    for (const Kind& kind : kinds_) {
      makers.push_back(kind.maker);
      lengths.push_back(kind.length);
      for (std::size_t quantile = 0; quantile < kAgeQuantiles; ++quantile)
        holds.push_back(hold(kind, quantile));
    }
    const std::string methods =
        fmt::format(kModelMethods, fmt::arg("ring", ring_), fmt::arg("quantiles", kAgeQuantiles),
                    fmt::arg("kinds", radix()), fmt::arg("epochs", cohorts_.epochs));
    return {std::string(kParameters) + classes + main_text("Roots.slots = NewArray(Object, copies, 1)\n") +
                methods + maker + table_text("makers", makers) + table_text("lengths", lengths) +
                table_text("holds", holds) + table_text("schedule", schedule),
            {},
            types_.renamings()};
  }

 private:
  using Cohort = Cohorts::Cohort;
  using Fate = Cohorts::Fate;

  struct Kind : Cohorts::Kind {
    TypeId type = 0;
    std::uint32_t length = 0;
    std::uint32_t maker = 0;

    [[nodiscard]] Bytes size() const { return std::max<Bytes>(volume.bytes / volume.objects, 1); }
  };

  [[nodiscard]] std::int64_t radix() const { return std::max<std::int64_t>(std::ssize(kinds_), 1); }
  [[nodiscard]] ClassId class_of(const Cohorts::Kind& kind) const {
    return cohorts_.catalog.sites[kind.example.site()].type;
  }

  /// The classes with the most bytes, as many as `size` bytes of text will declare.
  [[nodiscard]] std::vector<bool> choose_classes(Bytes size) const {
    std::vector<std::pair<Bytes, ClassId>> classes(cohorts_.catalog.classes.size());
    for (const Cohorts::Kind& kind : cohorts_.kinds) {
      auto& [bytes, id] = classes[raw(class_of(kind))];
      bytes += kind.volume.bytes;
      id = class_of(kind);
    }
    std::sort(classes.rbegin(), classes.rend());
    std::vector<bool> is_kept(classes.size());
    Bytes spent = 0;
    for (const auto& [bytes, id] : classes) {
      const trace::Class& layout = cohorts_.catalog.classes[id];
      spent += kClassText + kFieldText * (layout.references.size() + layout.primitives.size());
      if (bytes > 0) is_kept[raw(id)] = spent <= size || layout.kind == trace::ClassKind::kPrimitiveArray;
    }
    return is_kept;
  }

  void choose_kinds(Bytes size) {
    const std::vector<bool> is_kept = choose_classes(size);
    std::map<std::tuple<TypeId, Bytes, Fate, bool>, std::uint32_t> numbers;
    for (const Cohorts::Kind& found : cohorts_.kinds) {
      Kind kind{found};
      const bool is_instance = cohorts_.catalog.classes[class_of(found)].kind == trace::ClassKind::kInstance;
      Bytes bucket = kind.size();
      if (is_kept[raw(class_of(found))]) {
        const auto [type, length] = types_.of(found.example);
        kind.type = type;
        if (is_instance) kind.total_length = length * kind.volume.objects;
      } else {
        kind.type = is_instance ? types_.stand_in(kind.size()) : Types::kObjectArray;
        if (!is_instance && bucket < kKiB) bucket = std::bit_floor(bucket);
      }
      const auto [entry, is_new] =
          numbers.try_emplace({kind.type, bucket, kind.fate, kind.is_marked}, kinds_.size());
      renumbered_.push_back(entry->second);
      if (is_new) {
        kinds_.push_back(kind);
        continue;
      }
      Kind& merged = kinds_[entry->second];
      merged.volume += kind.volume;
      merged.total_length += kind.total_length;
      for (std::size_t age = 0; age < kind.ages.size(); ++age) merged.ages[age] += kind.ages[age];
    }
    for (Kind& kind : kinds_) {
      const std::uint64_t mean = (kind.total_length + kind.volume.objects / 2) / kind.volume.objects;
      kind.length = types_.is_array(kind.type) ? static_cast<std::uint32_t>(mean) : 0;
    }
  }

  /// The first field that can hold another object.
  [[nodiscard]] std::optional<FieldId> link_of(TypeId type) const {
    for (const FieldId field : types_.slots(type)) {
      if (!types_.is_weak(field)) return field;
    }
    return std::nullopt;
  }

  std::string maker_text() {
    Dispatcher make{"make", "int operation, int length, Object a", "operation, length, a", true};
    std::map<std::pair<TypeId, bool>, std::uint32_t> numbers;
    std::vector<Kind*> by_count;
    by_count.reserve(kinds_.size());
    for (Kind& kind : kinds_) by_count.push_back(&kind);
    std::stable_sort(by_count.begin(), by_count.end(),
                     [](const Kind* a, const Kind* b) { return a->volume.objects > b->volume.objects; });
    for (Kind* const next : by_count) {
      Kind& kind = *next;
      const auto [entry, is_new] = numbers.try_emplace({kind.type, kind.is_marked}, numbers.size());
      kind.maker = entry->second;
      if (!is_new) continue;
      std::string statement =
          (kind.is_marked ? "@liveness x = " : "x = ") + types_.creation(kind.type, "length");
      if (const auto link = link_of(kind.type)) {
        statement += fmt::format("\nCast({}, x).{} = a", types_.name(kind.type), types_.field_name(*link));
      }
      make.statements.push_back(statement);
    }
    return make.text();
  }

  /// How many more of its kind are allocated while an object of this quantile lives.
  [[nodiscard]] std::int64_t hold(const Kind& kind, std::size_t quantile) const {
    if (kind.fate != Fate::kBrief) return 0;
    std::uint64_t left = kind.volume.objects * (2 * quantile + 1) / (2 * kAgeQuantiles);
    std::size_t width = 0;
    for (; left >= kind.ages[width]; ++width) left -= kind.ages[width];
    const Bytes age = (Bytes{3} << width) / 4;
    return static_cast<std::int64_t>(std::min((age + kind.size() / 2) / kind.size(), ring_ - 2));
  }

  /// Neighbours of one kind are gathered at their median, until each has `least` bytes.
  [[nodiscard]] std::vector<Cohort> gather(const std::vector<Cohort>& all, Bytes least) const {
    std::vector<Cohort> gathered;
    for (auto first = all.begin(); first != all.end();) {
      const Bytes size = kinds_[first->kind].size();
      std::uint64_t objects = first->objects;
      auto last = first + 1;
      // One that is large enough by itself takes no others along.
      for (; last != all.end() && last->kind == first->kind && objects * size < least &&
             last->objects * size < least;
           ++last) {
        objects += last->objects;
      }
      for (std::uint64_t passed = first->objects; 2 * passed < objects; passed += first->objects) ++first;
      gathered.push_back({first->kind, first->birth, first->death, objects});
      first = last;
    }
    return gathered;
  }

  [[nodiscard]] std::vector<Cohort> merge_cohorts(std::size_t most) const {
    std::vector<Cohort> all = cohorts_.cohorts;
    for (Cohort& cohort : all) cohort.kind = renumbered_[cohort.kind];
    std::sort(all.begin(), all.end());
    for (Bytes least = 16;; least += least / 4) {
      std::vector<Cohort> gathered = gather(all, least);
      if (gathered.size() <= most || least > summary_.total.allocated.bytes) return gathered;
    }
  }

  /// A spine is not in the trace, so survivors of as many bytes are made brief. Gives its width.
  std::uint64_t fit_spine(std::vector<Cohort>& group, std::vector<Cohort>& brief) {
    const auto is_leaf = [&](const Cohort& cohort) { return !link_of(kinds_[cohort.kind].type); };
    const auto width = [&] {
      std::array<std::uint64_t, 2> counts{};
      for (const Cohort& cohort : group) counts[is_leaf(cohort) ? 1 : 0] += cohort.objects;
      return std::max(counts[1], counts[0] / kListLength + 1);
    };
    std::stable_partition(group.begin(), group.end(), is_leaf);
    Bytes bytes = 0;
    for (const Cohort& cohort : group) bytes += cohort.objects * kinds_[cohort.kind].size();
    const auto spine = static_cast<double>(24 + 4 * width());
    const double share = spine / (spine + static_cast<double>(bytes));
    for (Cohort& cohort : group) {
      const auto size = static_cast<double>(kinds_[cohort.kind].size());
      double& owed = owed_[raw(kinds_[cohort.kind].fate)];
      owed += share * size * static_cast<double>(cohort.objects);
      const std::uint64_t moved = std::min(static_cast<std::uint64_t>(owed / size), cohort.objects - 1);
      owed -= size * static_cast<double>(moved);
      cohort.objects -= moved;
      if (moved > 0) brief.push_back({.kind = cohort.kind, .objects = moved});
    }
    return width();
  }

  std::vector<std::int64_t> make_schedule(const std::vector<Cohort>& cohorts) {
    std::vector<std::map<std::uint32_t, std::vector<Cohort>>> epochs(cohorts_.epochs);
    for (const Cohort& cohort : cohorts) epochs[cohort.birth][cohort.death].push_back(cohort);
    std::vector<std::int64_t> schedule;
    std::uint64_t surplus = 3;  // The model's own arrays, for each of which a small brief object is left out.
    const auto write = [&](std::uint32_t death, std::uint64_t width, const std::vector<Cohort>& rows) {
      schedule.insert(schedule.end(), {death, static_cast<std::int64_t>(width), std::ssize(rows)});
      for (const Cohort& row : rows)
        schedule.push_back(static_cast<std::int64_t>(row.objects) * radix() + row.kind);
    };
    for (std::uint32_t epoch = 0; epoch < cohorts_.epochs; ++epoch) {
      auto& groups = epochs[epoch];
      std::vector<Cohort>& brief = groups[epoch];
      std::map<std::uint32_t, std::uint64_t> widths;
      for (auto& [death, group] : groups) {
        if (death != epoch) widths[death] = fit_spine(group, brief);
      }
      surplus += widths.size();
      const auto spare = [&](const Cohort& each) {
        return kinds_[each.kind].size() <= kLargestDropped ? each.objects : 0;
      };
      const auto is_fewer = [&](const Cohort& a, const Cohort& b) { return spare(a) < spare(b); };
      if (const auto most = std::max_element(brief.begin(), brief.end(), is_fewer); most != brief.end()) {
        const std::uint64_t dropped = std::min<std::uint64_t>(surplus, spare(*most) / 4);
        most->objects -= dropped;
        surplus -= dropped;
      }
      if (brief.empty()) groups.erase(epoch);
      schedule.push_back(std::ssize(groups));
      for (const auto& [death, group] : groups) write(death == epoch ? 0 : death, widths[death], group);
    }
    return schedule;
  }

  const Cohorts& cohorts_;
  const heap::Summary& summary_;
  const Options& options_;
  Types types_;
  Bytes ring_;
  std::vector<Kind> kinds_;
  std::vector<std::uint32_t> renumbered_;
  std::array<double, 3> owed_{};  // Bytes of spines that are not yet made up for, by fate.
};

}  // namespace

Draft write_model(const Cohorts& cohorts, const heap::Summary& summary, const Options& options, Bytes size) {
  return ModelWriter(cohorts, summary, options).write(size);
}

}  // namespace heapwright::lift
