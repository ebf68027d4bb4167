#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

#include "heapwright/lift/survey.hpp"
#include "heapwright/lift/types.hpp"

namespace heapwright::lift {

/// What an operation does. Those up to `kTake` put `b` in the thread's hand. All other objects that an
/// operation names, it has in hand.
enum class Action : std::uint8_t {
  kNew,          ///< `b` is an instance of origin `subject`.
  kNewArray,     ///< The same, of length `number`.
  kLoad,         ///< `b` = `a`.`subject`.
  kLoadElement,  ///< `b` = `a`[`number`], where `subject` is the array's type.
  kLoadStatic,   ///< `b` = static field `subject`.
  kLoadRoot,     ///< `b` = the runtime's root `number`.
  kTake,         ///< `b` = hand-over slot `number`, which is cleared.
  kStore,        ///< The reverse of each of those five. `b` may be null.
  kStoreElement,
  kStoreStatic,
  kStoreRoot,
  kGive,
  kCopy,    ///< From `a` to `b`, as entry `number` of `Script::copies` says.
  kUse,     ///< Of `a`.
  kKeep,    ///< `a` lives until here.
  kSignal,  ///< Latch `number`.
  kAwait,   ///< Latch `number`. The thread's `waits` has an entry.
  kSpawn,   ///< Thread `number`.
  kCall,    ///< Of method `subject`.
  kRequest,
  kReturn,  ///< From either.
  kNothing,
};

constexpr bool acquires(Action action) { return action <= Action::kTake; }
constexpr bool allocates(Action action) { return action <= Action::kNewArray; }
constexpr bool is_load(Action action) { return action >= Action::kLoad && action <= Action::kLoadRoot; }

struct Operation {
  Action action = Action::kNothing;
  bool a_is_last : 1 = false;  ///< The thread lets go of it afterwards.
  bool b_is_last : 1 = false;
  std::uint32_t subject : 22 = 0;
  Id a = 0;
  Id b = 0;
  std::uint32_t number = 0;
};

/// All that a replay does, written out. A thread has an object in hand from the last operation that acquired
/// it. If none did, its parent has it in hand when it starts the thread.
struct Script {
  struct Thread {
    std::deque<Operation> operations;
    /// For each `kAwait`, the newest object when it ended.
    std::vector<Id> waits;
  };

  std::vector<Thread> threads;  ///< Parents before children. Only the first has no parent.
  std::vector<std::array<std::uint32_t, 3>> copies;  ///< From, to, count.
  std::vector<FieldId> statics;
  std::uint32_t roots = 0;
  std::uint32_t hand_overs = 0;
  std::uint32_t latches = 0;
};

}  // namespace heapwright::lift
