#pragma once

// The names that rewritten classes share with HeapwrightHooks.java, which says what each hook does.

#include <string_view>

namespace heapwright::rewrite {

inline constexpr std::string_view kHooksClass = "java/lang/HeapwrightHooks";

/// The `long` fields that the rewriter adds.
inline constexpr std::string_view kAddedFieldPrefix = "heapwright$";
inline constexpr const char* kThreadLogField = "heapwright$log";
/// Its halves are the nearest application frame and the depth of calls.
inline constexpr const char* kThreadCallerField = "heapwright$caller";
inline constexpr const char* kClassLayoutField = "heapwright$layout";

/// `signature` is a descriptor in which O stands for `Object`.
struct Hook {
  std::string_view name;
  std::string_view signature;
};

namespace hook {

inline constexpr Hook kCaller{"caller", "()I"};
inline constexpr Hook kAt{"at", "(I)V"};

inline constexpr Hook kEntered{"entered", "(I)I"};
inline constexpr Hook kLeft{"left", "(I)V"};
inline constexpr Hook kLeftWith{"leftWith", "(OI)V"};
inline constexpr Hook kCaught{"caught", "(I)V"};
inline constexpr Hook kRequestBegins{"requestBegins", "(I)V"};
inline constexpr Hook kRequestEnds{"requestEnds", "()V"};

inline constexpr Hook kConstructing{"constructing", "(I)V"};
inline constexpr Hook kCreated{"created", "(O)V"};
inline constexpr Hook kConstructed{"constructed", "(O)V"};
inline constexpr Hook kAllocated{"allocated", "(OI)V"};
inline constexpr Hook kAllocatedArrays{"allocatedArrays", "(OI)V"};
inline constexpr Hook kCloned{"cloned", "(OOI)V"};

inline constexpr Hook kStored{"stored", "(OOI)V"};
inline constexpr Hook kInitialized{"initialized", "(OOI)V"};
inline constexpr Hook kStoredElement{"storedElement", "(OI)V"};
inline constexpr Hook kStoredStatic{"storedStatic", "(OOI)V"};
inline constexpr Hook kStoredAt{"storedAt", "(ZOJ)V"};
inline constexpr Hook kExchangedAt{"exchangedAt", "(OOOJ)V"};
inline constexpr Hook kCopied{"copied", "(OIOII)V"};
inline constexpr Hook kCopiedIf{"copiedIf", "(OIOIIO)V"};
inline constexpr Hook kStoredElementIf{"storedElementIf", "(OIO)V"};
inline constexpr Hook kReflected{"reflected", "(OO)V"};
inline constexpr Hook kCleared{"cleared", "(OZ)V"};

inline constexpr Hook kUsed{"used", "(O)V"};
inline constexpr Hook kAcquired{"acquired", "(O)V"};
inline constexpr Hook kLoaded{"loaded", "(OOI)V"};
inline constexpr Hook kLoadedElement{"loadedElement", "(OIO)V"};
inline constexpr Hook kLoadedStatic{"loadedStatic", "(OOI)V"};
inline constexpr Hook kLoadedAt{"loadedAt", "(OOJ)V"};
inline constexpr Hook kLoadedReferent{"loadedReferent", "(OO)V"};
inline constexpr Hook kAccessed{"accessed", "(OII)V"};
inline constexpr Hook kAccessedElement{"accessedElement", "(OIZ)V"};

inline constexpr Hook kConstant{"constant", "(OI)V"};
inline constexpr Hook kLinked{"linked", "(O)V"};
inline constexpr Hook kReturned{"returned", "(OI)V"};
inline constexpr Hook kWritten{"written", "(OI)V"};
inline constexpr Hook kCollected{"collected", "()V"};

inline constexpr Hook kStarting{"starting", "(O)V"};
inline constexpr Hook kJoined{"joined", "(O)V"};
inline constexpr Hook kEnded{"ended", "(O)V"};
inline constexpr Hook kMounting{"mounting", "(OO)V"};

}  // namespace hook
}  // namespace heapwright::rewrite
