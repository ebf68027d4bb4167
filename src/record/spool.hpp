#pragma once

// What the agent writes for `finish` to read. It is private to one release, and is never kept.
//
// The spool folder holds the settings and, for each JVM, PID.events and PID.notes. Events are `Record`s in
// one order for all threads. Notes name what the events number: each is a 32-bit length and a `Note`.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heapwright/record/settings.hpp"
#include "heapwright/trace/native/messages.hpp"

namespace heapwright::record {

inline constexpr const char* kSettingsFile = "settings";
/// If it appears, every agent stops.
inline constexpr const char* kStopFile = "stop";
/// The agent keeps this file locked until it has stopped.
inline constexpr const char* kEventsExtension = ".events";
inline constexpr const char* kNotesExtension = ".notes";
/// An empty file, which tells that recording has reached a limit though the JVM runs on.
inline constexpr const char* kStoppedExtension = ".stopped";

// Why recording stopped early.
inline constexpr const char* kSizeReached = "the size limit was reached";
inline constexpr const char* kObjectsReached = "the limit on object ids was reached";
inline constexpr const char* kOutlived = "the command ended while its JVM ran on";

/// An object's identity hash, which is unique while recording. Zero is null.
using Identity = std::uint32_t;

/// `subject` and `value` are identities, or zero. A thread is named by its object's identity.
/// HeapwrightLog.java repeats the numbers.
enum class Kind : std::uint8_t {
  /// No event, but more operands for the next record: `subject` and `value` are plain numbers here.
  kOperands = 0,
  /// The records that follow are by thread `number`, which is virtual if `detail` is 1. Those before it were
  /// by thread `subject`, so the file can be read backwards.
  kThread = 1,
  /// `subject` is an instance of class `detail`. Here `value` is its site, and `number` the application's.
  kNew = 2,
  /// The same for an array, whose length is `number`. The application's site is the first operand, unless the
  /// site is the application's own.
  kNewArray = 3,
  /// The same for an object whose allocation was not seen. For an instance, `number` is the size.
  kAdopted = 4,
  kConstructed = 5,  ///< A constructor of `subject` has returned.
  kStore = 6,        ///< `value` into `subject` at the offset `number`. `detail` has the event's flags.
  kStoreElement = 7,
  kStoreStatic = 8,
  kCopy = 9,  ///< `number` elements from `value` to `subject`. The operands are the two positions, likewise.
  kClone = 10,
  kLoad = 11,
  kLoadElement = 12,
  kLoadStatic = 13,
  kAcquire = 14,  ///< The thread got `value` by other means than a load.
  kUse = 15,
  /// At the offset `number`. Here `value` is the width; `detail` is the flags, doubled, plus one for a write.
  kAccess = 16,
  kRootAdd = 17,  ///< To `value`, of the kind `detail`, for thread `number`.
  kRootDrop = 18,
  kOnStack = 19,      ///< A snapshot saw `value` on the stack of thread `number`.
  kThreadStart = 20,  ///< Of thread `number`.
  kThreadEnd = 21,
  kThreadJoin = 22,
  kTime = 23,  ///< `number` milliseconds.
  kCollection = 24,
  kFound =
      25,  ///< As `kStore` or, if `detail` is 1, `kStoreElement`, of what the VM was found to have put there.
  kCall = 26,          ///< Of the method at site `number`. `detail` is the depth of its frame, from 1.
  kReturn = 27,        ///< From all frames deeper than `number`. `value` is the result.
  kRequestBegin = 28,  ///< In the method at site `number`.
  kRequestEnd = 29,
};

struct Record {
  Kind kind : 8;
  std::uint32_t detail : 24;
  Identity subject;
  Identity value;
  std::uint32_t number;
};
static_assert(sizeof(Record) == 16);

/// A site's number is its index among the site notes, from 1, doubled, plus one if it is the application's.
constexpr bool is_application_site(std::uint32_t site) { return site % 2 == 1; }

struct JvmNote {
  trace::Layout layout;
  std::map<std::string, std::string> properties;
};

/// A later note for the same class replaces an earlier one.
struct ClassNote {
  ClassId id{};
  trace::Class type;
};

/// Numbered from 1, in order.
struct StaticNote {
  trace::Static field;
  Identity mirror = 0;
};

/// Numbered from 1, in order. Its names are empty if they are those of the note before.
struct SiteNote {
  std::string method;
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t caller = 0;  ///< For a frame of a sampled stack: the site of the next one out.
  /// If this is not zero, the note has no place of its own. It stands for that site as reached by the stack
  /// whose innermost frame is `caller`, which may be in a constructor that the site has called.
  std::uint32_t sample_of = 0;
};

struct ThreadNote {
  Identity thread = 0;
  std::string name;
};

/// A method of a class that an event method's name points to.
struct MethodNote {
  std::string name;
  bool marked = false;  ///< Its calls are requests.
};

/// It has one of these. Names are in the JVM's modified UTF-8.
struct Note {
  std::optional<JvmNote> jvm;
  std::optional<ClassNote> type;
  std::optional<StaticNote> field;
  std::optional<SiteNote> site;
  std::optional<ThreadNote> thread;
  std::optional<std::string> warning;
  std::optional<std::string> refusal;
  /// Recording ended in good order, for this reason if it is not empty.
  std::optional<std::string> stop;
  std::optional<Bytes> non_heap;  ///< The JVM's resident memory outside its heap, at some moment.
  std::optional<MethodNote> method;
};

void members(auto& visit, Like<Settings> auto& settings) {
  visit(1, settings.detail);
  visit(2, settings.delay_ms);
  visit(3, settings.duration_ms);
  visit(4, settings.max_objects);
  visit(5, settings.max_size);
  visit(6, settings.match);
  visit(7, settings.merge_span);
  visit(8, settings.stack_span);
  visit(9, settings.classes_with_uses);
  visit(10, settings.calls);
  visit(11, settings.event_methods);
}

void members(auto& visit, Like<JvmNote> auto& note) {
  visit(1, note.layout);
  visit(2, note.properties);
}

void members(auto& visit, Like<ClassNote> auto& note) {
  visit(1, note.id);
  visit(2, note.type);
}

void members(auto& visit, Like<StaticNote> auto& note) {
  visit(1, note.field);
  visit(2, note.mirror);
}

void members(auto& visit, Like<SiteNote> auto& note) {
  visit(1, note.method);
  visit(2, note.file);
  visit(3, note.line);
  visit(4, note.caller);
  visit(5, note.sample_of);
}

void members(auto& visit, Like<ThreadNote> auto& note) {
  visit(1, note.thread);
  visit(2, note.name);
}

void members(auto& visit, Like<MethodNote> auto& note) {
  visit(1, note.name);
  visit(2, note.marked);
}

void members(auto& visit, Like<Note> auto& note) {
  visit(1, note.jvm);
  visit(2, note.type);
  visit(3, note.field);
  visit(4, note.site);
  visit(5, note.thread);
  visit(6, note.warning);
  visit(7, note.refusal);
  visit(8, note.stop);
  visit(9, note.non_heap);
  visit(10, note.method);
}

}  // namespace heapwright::record
