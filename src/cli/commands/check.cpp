#include "commands.hpp"

namespace heapwright::cli {

Action check_budgets(Command& /*command*/) { return {}; }

}  // namespace heapwright::cli
