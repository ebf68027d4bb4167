#include "heapwright/record/foresight.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <string>

#include "heapwright/base/id_map.hpp"
#include "heapwright/base/read_ahead.hpp"

namespace heapwright::record {
namespace {

/// Takes the records from last to first. It knows the objects that are born earlier and mentioned later, so
/// its memory follows the live heap.
class BackwardPass {
 public:
  BackwardPass(bool find_holds, Foresight& foresight) : find_holds_(find_holds), foresight_(foresight) {}

  [[gnu::flatten]] void take(const RecordFile::Block& block, std::string& flags) {
    constexpr std::size_t kLead = 16;
    thread_ = block.last_thread;
    flags.resize(block.records.size());
    for (std::size_t at = flags.size(); at-- > 0;) {
      if (at >= kLead) {
        objects_.prefetch(block.records[at - kLead].subject);
        objects_.prefetch(block.records[at - kLead].value);
      }
      flags[at] = static_cast<char>(take(block.records[at]));
    }
  }

 private:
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
      case Kind::kStoreStatic:
      case Kind::kReturn: value(record, thread_); break;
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
  Identity thread_ = 0;
  Foresight& foresight_;
  IdMap<Object> objects_;
  boost::unordered_flat_map<std::uint64_t, std::uint32_t> other_holds_;
  std::uint32_t births_ = 0;
  std::uint8_t flags_ = 0;
};

}  // namespace

Foresight look_ahead(const RecordFile& records, bool find_holds, File scratch, const Progress& progress) {
  Foresight foresight{std::move(scratch), {}};
  const std::size_t count = records.block_count();
  ReadAhead<RecordFile::Block> blocks([&, index = count](RecordFile::Block& block) mutable {
    records.read(--index, block);
    return index > 0;
  });
  BackwardPass pass(find_holds, foresight);
  std::string flags;
  for (std::size_t done = 0; done < count; ++done) {
    const RecordFile::Block& block = blocks.next();
    pass.take(block, flags);
    foresight.flags.write_at(block.first, flags);
    progress(static_cast<double>(done) / static_cast<double>(count));
  }
  return foresight;
}

}  // namespace heapwright::record
