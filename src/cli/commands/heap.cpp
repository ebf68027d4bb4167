#include "commands.hpp"

namespace heapwright::cli {

Action show_heap(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
