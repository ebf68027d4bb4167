#include "commands.hpp"

namespace heapwright::cli {

Action predict(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
