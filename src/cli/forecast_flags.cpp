#include "forecast_flags.hpp"

#include "heapwright/base/error.hpp"
#include "heapwright/report/costs_file.hpp"

namespace heapwright::cli {
namespace {

double parse_ms(const std::string& text) {
  const auto ms = static_cast<double>(parse_duration(text).count());
  if (ms == 0) fail("it must be at least 1ms");
  return ms;
}

hotspot::PlainRun read_plain_run(const std::vector<std::string>& logs) {
  const std::vector<std::filesystem::path> files(logs.begin(), logs.end());
  const std::vector<gclog::Run> runs = gclog::read_logs(files);
  try {
    if (runs.size() > 1) fail("the log holds {} runs, and calibration takes one", runs.size());
    return hotspot::plain_run_of(runs.front());
  } catch (const Error& error) {
    fail("{}: {}", logs.front(), error.what());
  }
}

}  // namespace

void ForecastFlags::add_costs(Command& command) {
  command.parsed(
      "--costs", "FILE", [this](const std::string& path) { costs_ = report::read_costs(path); },
      "What HotSpot's pauses cost on your machine, from 'calibrate'");
}

void ForecastFlags::add_all(Command& command) {
  command.list(
      "--gc-log", "FILE", logs_,
      "The GC log of one plain run, which tells what escape analysis removes and how long the program takes");
  command.parsed(
      "--run-time", "TIME", [this](const std::string& text) { run_ms_ = parse_ms(text); },
      "How long the program takes unrecorded, outside pauses (default: from --gc-log, or else a guess)");
  command.parsed(
      "--jdk", "N",
      [this](const std::string& text) { jdk_ = static_cast<unsigned>(parse_count(text, 17, 25)); },
      "The JDK to model, from 17 to 25 (default: the recorded one)");
  add_costs(command);
}

hotspot::Forecaster::Basis ForecastFlags::basis(const trace::Header& header) const {
  hotspot::Forecaster::Basis basis{hotspot::platform_of(header), costs_, {}};
  basis.platform.jdk = jdk_.value_or(basis.platform.jdk);
  if (!logs_.empty()) basis.plain = read_plain_run(logs_);
  if (run_ms_) basis.plain.mutator_ms = run_ms_;
  return basis;
}

void add_goals(Command& command, hotspot::Goals& goals) {
  command.parsed(
      "--memory", "SIZE", [&goals](const std::string& text) { goals.memory = parse_bytes(text); },
      "Advise for this budget of the whole process, such as a container's 512m");
  command.parsed(
      "--max-pause", "TIME",
      [&goals](const std::string& text) {
        if (text.find_first_not_of("0123456789.,") == std::string::npos)
          fail("'{}' needs a unit, as in 20ms", text);
        goals.max_pause_ms = parse_ms(text);
      },
      "Advise for pauses no longer than this, such as 20ms");
}

}  // namespace heapwright::cli
