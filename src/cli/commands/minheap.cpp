#include "commands.hpp"

namespace heapwright::cli {

Action minheap(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
