#include "heapwright/profile/heap_view.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "heapwright/profile/ranking.hpp"
#include "heapwright/profile/view_builder.hpp"

namespace heapwright::profile {
namespace {

/// Deeper objects stay in the group above them.
constexpr std::uint32_t kMaxTreeDepth = 24;
constexpr Bytes kLeastPartOfHeap = 1000;
constexpr std::size_t kMaxViewHolders = 100;

/// The object's bytes, unless the filter leaves it out.
Bytes counted_size(const Snapshot::Object& object, const Lives& lives) {
  return lives.site_indexes[raw(object.site)] == SiteTable::kLeftOut ? 0 : object.size;
}

class GroupTree {
 public:
  GroupTree(const Snapshot& snapshot, const Retention& retention, const Lives& lives) {
    std::vector<Index> group_of(snapshot.objects.size());
    for (Node node = 1; node < group_of.size(); ++node) {
      const Snapshot::Object& object = snapshot.objects[node];
      const Node dominator = retention.dominator[node];
      const Step step = object.parent == dominator ? object.step : Step::kNone;
      group_of[node] = add(group_of[dominator], step, object, lives);
    }
    if (snapshot.newborn.size > 0) add(0, kNewborn, snapshot.newborn, lives);
    for (std::size_t index = groups_.size() - 1; index > 0; --index) {
      groups_[groups_[index].parent].retained += groups_[index].retained;
    }
  }

  [[nodiscard]] std::vector<HeapView::Group> list(const trace::Catalog& catalog,
                                                  const References& references) const {
    std::map<Index, std::vector<Index>> children;
    for (Index index = 1; index < groups_.size(); ++index) {
      if (bytes(index) > bytes(0) / kLeastPartOfHeap) children[groups_[index].parent].push_back(index);
    }
    std::vector<HeapView::Group> rows;
    for (std::vector<Index> stack{0}; !stack.empty();) {
      const Index index = stack.back();
      stack.pop_back();
      std::vector<Index>& below = children[index];
      std::ranges::stable_sort(below, std::greater(), [&](Index child) { return bytes(child); });
      stack.insert(stack.end(), below.rbegin(), below.rend());
      const Group& group = groups_[index];
      if (index == 0) continue;
      rows.push_back({group.depth - 1,
                      group.step == kNewborn ? "being allocated" : references.name(group.step),
                      name_of(catalog.classes[group.type]), group.objects, group.retained});
    }
    return rows;
  }

  static std::string name_of(const trace::Class& type) {
    return type.name.empty() ? std::string(heap::kUnknownClass) : type.name;
  }

 private:
  using Index = std::uint32_t;
  static constexpr Step kNewborn = Step::kGap;

  struct Group {
    Index parent = 0;
    std::uint32_t depth = 0;
    Step step{};
    ClassId type{};
    std::uint64_t objects = 0;
    Phases<Bytes> retained;
  };

  [[nodiscard]] Bytes bytes(Index index) const { return groups_[index].retained.total(); }

  Index add(Index parent, Step step, const Snapshot::Object& object, const Lives& lives) {
    const ClassId type = lives.catalog.sites[object.site].type;
    const Index index =
        find(parent, step, type, lives.catalog.classes[type].kind == trace::ClassKind::kInstance);
    if (groups_[index].type == type) ++groups_[index].objects;
    groups_[index].retained[object.phase] += counted_size(object, lives);
    return index;
  }

  Index find(Index parent, Step step, ClassId type, bool is_instance) {
    const std::uint32_t depth = groups_[parent].depth;
    // All the nodes of a list or a tree are one group.
    if (depth == kMaxTreeDepth || (parent != 0 && is_instance && groups_[parent].type == type)) return parent;
    const auto [found, added] =
        indexes_.try_emplace({parent, step, type}, static_cast<Index>(groups_.size()));
    if (added) groups_.push_back({parent, depth + 1, step, type});
    return found->second;
  }

  std::vector<Group> groups_{1};
  boost::unordered_flat_map<std::tuple<Index, Step, ClassId>, Index> indexes_;
};

std::vector<HeapView::Holder> holders_of(const Snapshot& snapshot, const Retention& retention,
                                         const Lives& lives, const References& references) {
  struct Kept {
    heap::Volume volume;
    std::map<ChainId, Bytes> chains;
    std::map<SiteIndex, Bytes> sites;
  };
  boost::unordered_flat_map<std::tuple<Owners, ChainId, SiteId>, heap::Volume> parts;
  for (Node node = 1; node < snapshot.objects.size(); ++node) {
    const Node head = retention.head[node];
    const Bytes size = counted_size(snapshot.objects[node], lives);
    if (head == 0 || size == 0) continue;
    parts[{retention.owners[head], retention.chain[head], snapshot.objects[node].site}] += {1, size};
  }
  std::map<Owners, Kept> kept;
  std::map<Owners, Bytes> bytes;
  std::map<SiteIndex, SiteId> site_ids;
  for (const auto& [key, volume] : parts) {
    const auto& [owners, chain, site] = key;
    Kept& entry = kept[owners];
    entry.volume += volume;
    entry.chains[chain] += volume.bytes;
    entry.sites[lives.site_indexes[raw(site)]] += volume.bytes;
    bytes[owners] += volume.bytes;
    site_ids[lives.site_indexes[raw(site)]] = site;
  }
  std::vector<HeapView::Holder> holders;
  for (const auto& [owners, size] : greatest(bytes, kMaxViewHolders)) {
    const Kept& entry = kept[owners];
    const auto& [type, frame, application_frame] =
        lives.catalog.sites[site_ids[key_of_greatest(entry.sites)]];
    trace::Frame line = lives.catalog.frames[application_frame == FrameId::kNone ? frame : application_frame];
    line.caller = FrameId::kNone;
    holders.push_back({spell(owners, references), entry.volume,
                       references.spell(key_of_greatest(entry.chains)),
                       GroupTree::name_of(lives.catalog.classes[type]), std::move(line)});
  }
  return holders;
}

std::vector<HeapView::Class> classes_of(const Snapshot& snapshot, const Lives& lives) {
  std::vector<HeapView::Class> by_id(lives.catalog.classes.size());
  const auto add = [&](const Snapshot::Object& object) {
    if (lives.site_indexes[raw(object.site)] == SiteTable::kLeftOut) return;
    HeapView::Class& type = by_id[raw(lives.catalog.sites[object.site].type)];
    ++type.objects;
    type.bytes[object.phase] += object.size;
  };
  std::for_each(snapshot.objects.begin() + 1, snapshot.objects.end(), add);
  if (snapshot.newborn.size > 0) add(snapshot.newborn);

  std::map<std::string, HeapView::Class> by_name;
  for (std::uint32_t id = 0; id < by_id.size(); ++id) {
    if (by_id[id].objects == 0) continue;
    HeapView::Class& type = by_name[GroupTree::name_of(lives.catalog.classes[ClassId{id}])];
    type.objects += by_id[id].objects;
    type.bytes += by_id[id].bytes;
  }
  std::vector<HeapView::Class> classes;
  classes.reserve(by_name.size());
  for (const auto& [name, type] : by_name) classes.push_back({name, type.objects, type.bytes});
  std::ranges::stable_sort(classes, std::greater(), [](const auto& type) { return type.bytes.total(); });
  return classes;
}

}  // namespace

HeapView build_view(const Snapshot& snapshot, const Retention& retention, const Lives& lives,
                    const References& references) {
  HeapView view{.clock = snapshot.newborn.size > 0 ? snapshot.newborn.birth : snapshot.time - 1,
                .tree = GroupTree(snapshot, retention, lives).list(lives.catalog, references),
                .holders = holders_of(snapshot, retention, lives, references),
                .classes = classes_of(snapshot, lives)};
  for (const HeapView::Class& type : view.classes) {
    view.objects += type.objects;
    view.bytes += type.bytes;
  }
  return view;
}

HeapView view_heap(const trace::Opener& open, const heap::Summary& summary, const Filter& filter, Bytes time,
                   const Progress& progress) {
  const std::array times{std::clamp<Bytes>(time, 1, summary.total.allocated.bytes + 1)};
  const Lives lives = measure_lives(open, summary, {.filter = filter, .top_objects = 0, .retention = false},
                                    times, portion(progress, 0, kFirstPassShare));
  References references(lives.catalog);
  HeapView view;
  const auto visit = [&](const Snapshot& snapshot) {
    view = build_view(snapshot, Retention(snapshot, references), lives, references);
  };
  take_snapshots(open, lives, times, references, visit, portion(progress, kFirstPassShare, 1));
  view.has_uses = summary.header.has(trace::kHasUses) || !summary.header.classes_with_uses.empty();
  return view;
}

Bytes time_after(const trace::Opener& open, std::chrono::microseconds elapsed) {
  const auto source = open(trace::kMarks);
  Bytes clock = 0;
  for (auto batch = source->next(); !batch.empty(); batch = source->next()) {
    for (const trace::Event& event : batch) {
      if (event.op == trace::Op::kAllocate) clock += event.size();
      if (event.op == trace::Op::kTime && std::cmp_greater_equal(event.value, elapsed.count()))
        return clock + 1;
    }
  }
  return clock + 1;
}

}  // namespace heapwright::profile
