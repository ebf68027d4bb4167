#include "heapwright/base/version.hpp"

namespace heapwright {

std::string_view version() { return HEAPWRIGHT_VERSION; }

}  // namespace heapwright
