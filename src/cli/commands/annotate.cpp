#include "commands.hpp"

namespace heapwright::cli {

Action annotate(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
