#include "commands.hpp"

namespace heapwright::cli {

Action advise(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
