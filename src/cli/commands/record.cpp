#include <boost/algorithm/string/predicate.hpp>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "recorder.hpp"

namespace heapwright::cli {

Action record_trace(Command& command) {
  auto output = std::make_shared<std::string>();
  auto recorder = std::make_shared<Recorder>();
  command.describe("Record what a Java program does to its heap",
                   "heapwright record -o app.hwt -- java -jar app.jar");
  command.leads_to("report {--output} -o report.html", "for advice, waste and charts");
  command.required("-o,--output", "FILE", *output, "The trace to write: .hwt");
  recorder->add_options(command);
  return [output, recorder] {
    recorder->check();
    if (!boost::iends_with(*output, ".hwt")) {
      fail("{}: a recording's name must end in .hwt. 'heapwright convert' makes other formats of it.",
           *output);
    }
    return recorder->record(*output, [] {});
  };
}

}  // namespace heapwright::cli
