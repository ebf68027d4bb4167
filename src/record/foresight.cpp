#include "heapwright/record/foresight.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>

#include "heapwright/base/id_map.hpp"

namespace heapwright::record {
namespace {

/// Takes the records from last to first. It knows the objects that are born earlier and mentioned later, so
/// its memory follows the live heap.
class BackwardPass {
 public:
  BackwardPass(bool find_holds, Identity last_thread, Foresight& foresight)
      : find_holds_(find_holds), thread_(last_thread), foresight_(foresight) {}

  std::uint8_t take(const Record& record) {
    flags_ = 0;
    switch (record.kind) {
      case Kind::kThread:
        if (record.detail != 0) foresight_.virtual_threads.insert(record.number);
        thread_ = record.subject;
        break;
      case Kind::kNew:
      case Kind::kNewArray: acquired(record.subject, kSubjectsLast); [[fallthrough]];
      case Kind::kAdopted:
        named(record.subject, kSubjectsLast);
        objects_.erase(record.subject);
        ++births_;
        break;
      case Kind::kConstructed: subject(record).in_constructor = true; break;
      case Kind::kStore:
      case Kind::kStoreElement:
      case Kind::kCopy:
      case Kind::kClone:
        value(record, thread_);
        subject(record);
        break;
      case Kind::kStoreStatic: value(record, thread_); break;
      case Kind::kOnStack: value(record, record.number); break;
      case Kind::kLoad:
      case Kind::kLoadElement: acquired(record.value, kValuesLast); [[fallthrough]];
      case Kind::kUse:
      case Kind::kAccess: subject(record); break;
      case Kind::kLoadStatic:
      case Kind::kAcquire: acquired(record.value, kValuesLast); break;
      case Kind::kFound:
      case Kind::kRootAdd:
      case Kind::kRootDrop:
        if (record.value != 0) named(record.value, kValuesLast);
        if (record.subject != 0) named(record.subject, kSubjectsLast);
        break;
      default: break;
    }
    return flags_;
  }

 private:
  struct Object {
    Identity holder = 0;             // The thread of a hold whose start has not been reached.
    std::uint32_t births_after = 0;  // That hold's end. Only equality matters, so it may wrap.
    bool present = false;
    bool has_other_holds = false;
    bool in_constructor = false;
  };

  Object& named(Identity identity, Ahead last) {
    if (objects_.get(identity).present) return objects_.at(identity);
    flags_ |= last;
    return objects_.insert(identity, {.present = true});
  }

  Object& subject(const Record& record) {
    Object& object = named(record.subject, kSubjectsLast);
    if (object.in_constructor) flags_ |= kInConstructor;
    if (opens_hold(object, record.subject, thread_)) flags_ |= kSubjectsHoldEnds;
    return object;
  }

  void value(const Record& record, Identity thread) {
    if (record.value == 0) return;
    if (opens_hold(named(record.value, kValuesLast), record.value, thread)) flags_ |= kValuesHoldEnds;
  }

  bool opens_hold(Object& object, Identity identity, Identity thread) {
    if (!find_holds_ || object.holder == thread || thread == 0) return false;
    if (object.has_other_holds && other_holds_.contains(hold_key(thread, identity))) return false;
    if (object.holder == 0) {
      object.holder = thread;
      object.births_after = births_;
    } else {
      object.has_other_holds = true;
      other_holds_.emplace(hold_key(thread, identity), births_);
    }
    return true;
  }

  void acquired(Identity identity, Ahead last) {
    if (identity == 0) return;
    Object& object = named(identity, last);
    if (object.holder == thread_) {
      object.holder = 0;
      if (object.births_after != births_) flags_ |= kHoldStarts;
    } else if (object.has_other_holds) {
      const auto hold = other_holds_.find(hold_key(thread_, identity));
      if (hold == other_holds_.end()) return;
      if (hold->second != births_) flags_ |= kHoldStarts;
      other_holds_.erase(hold);
    }
  }

  const bool find_holds_;
  Identity thread_;
  Foresight& foresight_;
  IdMap<Object> objects_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> other_holds_;
  std::uint32_t births_ = 0;
  std::uint8_t flags_ = 0;
};

Identity last_thread(RecordFile& records) {
  for (std::uint64_t index = records.block_count(); index-- > 0;) {
    const auto block = records.block(index);
    const auto found =
        std::find_if(block.rbegin(), block.rend(), [](Record it) { return it.kind == Kind::kThread; });
    if (found != block.rend()) return found->number;
  }
  return 0;
}

}  // namespace

Foresight look_ahead(RecordFile& records, bool find_holds, File scratch, const Progress& progress) {
  Foresight foresight{std::move(scratch), {}};
  BackwardPass pass(find_holds, last_thread(records), foresight);
  std::string flags;
  for (std::uint64_t index = records.block_count(); index-- > 0;) {
    const auto block = records.block(index);
    flags.resize(block.size());
    for (std::size_t at = block.size(); at-- > 0;) flags[at] = static_cast<char>(pass.take(block[at]));
    foresight.flags.write_at(index * RecordFile::kBlockSize, flags);
    progress(1 - static_cast<double>(index) / static_cast<double>(records.block_count()));
  }
  return foresight;
}

}  // namespace heapwright::record
