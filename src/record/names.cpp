#include "heapwright/record/names.hpp"

namespace heapwright::record {

Names::Names(const Notes& notes, const boost::unordered_flat_set<Identity>& virtual_threads)
    : notes_(notes),
      virtual_threads_(virtual_threads),
      slots_(notes.classes.size()),
      frames_(notes.sites.size()),
      last_sites_(notes.sites.size()) {
  for (std::size_t id = 1; id < notes.classes.size(); ++id) {
    const trace::Class& type = notes.classes[id];
    catalog_.classes.add(type);
    for (std::uint32_t slot = 0; slot < type.references.size(); ++slot) {
      const std::size_t position = type.references[slot].offset / kSlotUnit;
      slots_[id].resize(std::max(slots_[id].size(), position + 1), kNoSlot);
      slots_[id][position] = slot;
    }
  }
  for (std::size_t id = 1; id < notes.statics.size(); ++id) {
    const auto& [field, mirror] = notes.statics[id];
    static_ids_[{mirror, field.offset}] = catalog_.statics.add(field);
  }
}

FrameId Names::intern(const trace::Frame& frame) {
  FrameId& id = frame_ids_[{frame.method, frame.file, frame.line, frame.application, frame.caller}];
  if (id == FrameId::kNone) id = catalog_.frames.add(frame);
  return id;
}

// NOLINTBEGIN(misc-no-recursion): the agent bounds the depth of a stack.

FrameId Names::callers_of(const SiteNote& sample) {
  const std::string method = notes_.frame(sample.sample_of).method;
  // Only constructors can be between the site and the hook. A hidden class's site has no frame in the stack.
  for (std::uint32_t site = sample.caller; site != 0;) {
    const std::string name = notes_.frame(site).method;
    const std::uint32_t caller = notes_.sites.at(site / 2).caller;
    // A blank caller tells a stack of one frame from none.
    if (name == method) return caller == 0 ? intern({}) : frame(caller);
    if (!name.ends_with(".<init>")) return frame(site);
    site = caller;
  }
  return FrameId::kNone;
}

FrameId Names::frame(std::uint32_t site) {
  FrameId& id = frames_.at(site / 2);
  if (id != FrameId::kNone || site == 0) return id;
  const SiteNote& note = notes_.sites[site / 2];
  trace::Frame place = notes_.frame(note.sample_of != 0 ? note.sample_of : site);
  place.caller = note.sample_of != 0 ? callers_of(note) : frame(note.caller);
  return id = intern(place);
}

// NOLINTEND(misc-no-recursion)

SiteId Names::site(ClassId type, std::uint32_t site, std::uint32_t caller) {
  LastSite& last = last_sites_.at(site / 2);
  if (last.type == type && last.caller == caller) return last.id;
  const std::uint32_t unsampled = notes_.sites.at(caller / 2).sample_of;
  const trace::Site entry{type, frame(site), frame(unsampled != 0 ? unsampled : caller)};
  SiteId& id = site_ids_[{raw(type), raw(entry.frame), raw(entry.application_frame)}];
  if (id == SiteId::kNone) id = catalog_.sites.add(entry);
  last = {type, caller, id};
  return id;
}

ThreadId Names::thread(Identity identity) {
  if (identity == 0) return ThreadId::kNone;
  ThreadId& id = thread_ids_[identity];
  if (id == ThreadId::kNone) {
    const auto name = notes_.thread_names.find(identity);
    id = catalog_.threads.add(
        {name == notes_.thread_names.end() ? "" : name->second, virtual_threads_.contains(identity)});
  }
  return id;
}

StaticId Names::static_at(Identity mirror, std::uint32_t offset) const {
  const auto found = static_ids_.find({mirror, offset});
  return found == static_ids_.end() ? StaticId::kNone : found->second;
}

}  // namespace heapwright::record
