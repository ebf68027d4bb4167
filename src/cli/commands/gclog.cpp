#include "commands.hpp"

namespace heapwright::cli {

Action read_gc_logs(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
