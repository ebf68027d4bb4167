#include <cstdio>
#include <memory>

#include "commands.hpp"
#include "heapwright/base/error.hpp"
#include "recorder.hpp"
#include "report_file.hpp"

namespace heapwright::cli {

Action run(Command& command) {
  auto output = std::make_shared<std::string>("heapwright-out");
  auto recorder = std::make_shared<Recorder>();
  auto plan = std::make_shared<ReplayPlan>();
  command.describe("Record a Java program, and write its report", "heapwright run -- java -jar app.jar");
  command.leads_to("advise {--output}/trace.hwt --check", "to run the program under the advised flags");
  command.optional("-o,--output", "DIR", *output, "The folder for trace.hwt and report.html");
  recorder->add_options(command);
  plan->add_options(command);
  return [output, recorder, plan] {
    recorder->check();
    const std::filesystem::path folder = *output;
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) fail("{}: cannot make the folder: {}", *output, error.message());
    const auto trace = folder / "trace.hwt";
    const auto html = folder / "report.html";
    return recorder->record(trace, [&] {
      std::fprintf(stderr, "%sReport: %s\n", write_report({trace}, html, *plan).c_str(), html.c_str());
    });
  };
}

}  // namespace heapwright::cli
