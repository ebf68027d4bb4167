#pragma once

#include <string_view>

namespace heapwright::report {

/// The page of web/, with its script and styles, and with "@DATA@" where its data goes. web/build.js writes
/// the definition.
std::string_view page_template();

}  // namespace heapwright::report
