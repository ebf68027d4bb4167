#include "commands.hpp"

namespace heapwright::cli {

Action diff(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
