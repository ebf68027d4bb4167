#pragma once

// The names given to --event-method, each "a.b.C.method". A nested class may have '.' for its '$'.

#include <span>
#include <string>
#include <string_view>

#include "heapwright/record/spool.hpp"

namespace heapwright::record {

/// Throws unless the name has that form.
void check_event_method(const std::string& name);

/// `method` is "a.b.C$D.method".
bool names_method(std::string_view name, std::string_view method);
bool names_class(std::string_view name, std::string_view type);

/// Throws for a name that marked no method, and says what might have been meant.
void check_matches(std::span<const std::string> names, std::span<const MethodNote> methods);

}  // namespace heapwright::record
