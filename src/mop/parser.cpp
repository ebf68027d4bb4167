#include "heapwright/mop/parser.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "heapwright/base/file.hpp"
#include "heapwright/base/spelling.hpp"
#include "heapwright/base/text.hpp"
#include "heapwright/base/units.hpp"
#include "heapwright/mop/limits.hpp"
#include "heapwright/mop/syntax/declarations.hpp"
#include "heapwright/mop/syntax/statements.hpp"

namespace heapwright::mop {
namespace {

constexpr std::size_t kMaxErrorsShown = 100;

std::int64_t parse_integer(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::uint64_t size =
      parse_count(text.substr(negative ? 1 : 0), 0, std::uint64_t{INT64_MAX} + (negative ? 1 : 0));
  return static_cast<std::int64_t>(negative ? 0 - size : size);
}

/// The names in main's `@positive("size threads")`.
std::set<std::string> positive_parameters(const Program& program) {
  std::set<std::string> names;
  for (auto [name, text] : program.methods[program.main].annotations) {
    if (name != "positive") continue;
    std::ranges::replace(text, ',', ' ');
    std::istringstream words(text);
    for (std::string word; words >> word;) names.insert(word);
  }
  return names;
}

void check_positive_defaults(const syntax::Reader& reader) {
  const Program& program = reader.program;
  for (const std::string& name : positive_parameters(program)) {
    const auto id = reader.parameters.find(name);
    if (!id) reader.unknown(program.methods[program.main].at, "param", printable(name), {&reader.parameters});
    const Parameter& parameter = program.parameters[*id];
    if (parameter.value < 1) reader.refuse(parameter.at, "main's @positive says that {} is at least 1", name);
  }
}

}  // namespace

Program parse(std::string text, std::string file) {
  if (text.size() > kMaxSourceBytes)
    fail("{}: a MOP program is at most {}", file, format_bytes(kMaxSourceBytes));
  Program program;
  program.text = std::move(text);
  program.file = std::move(file);
  syntax::Reader reader(program);
  std::vector<syntax::PendingBody> bodies = syntax::parse_declarations(reader);

  std::vector<std::string> errors;
  for (std::size_t method = 0; method < bodies.size(); ++method) {
    if (errors.size() == kMaxErrorsShown) {
      errors.push_back(
          fmt::format("{}: stopped after {} mistakes: the methods from line {} on are not checked",
                      program.file, kMaxErrorsShown, program.line_of(program.methods[method].at)));
      break;
    }
    reader.position = bodies[method].position;
    try {
      syntax::parse_body(reader, program.methods[method], std::move(bodies[method].parameters));
    } catch (const Error& error) {
      errors.emplace_back(error.what());
    }
  }
  if (!errors.empty()) fail("{}", fmt::join(errors, "\n"));

  auto main = reader.methods.find("main");
  if (!main) main = reader.methods.find("Main");
  if (!main) main = reader.methods.find("MAIN");
  if (!main) reader.refuse(reader.peek(program.text.size()).at, "the program has no 'void main()'");
  program.main = *main;
  if (const Method& entry = program.methods[*main]; entry.result.base != kVoid || entry.parameter_count > 0) {
    reader.refuse(entry.at, "main is void, and has no parameters");
  }
  check_positive_defaults(reader);
  return program;
}

Program parse_file(const std::filesystem::path& path) {
  File file = path == "-" ? File(dup(STDIN_FILENO), "stdin") : File::open(path);
  std::string name = file.name();
  std::string text = read_file(std::move(file), kMaxSourceBytes, "a MOP program");
  return parse(std::move(text), std::move(name));
}

void set_parameters(Program& program, const std::vector<std::string>& assignments) {
  for (const std::string& assignment : assignments) {
    const std::string shown = printable(assignment);
    const std::size_t equals = assignment.find('=');
    if (equals == std::string::npos) fail("--set {}: write NAME=VALUE", shown);
    std::string name = assignment.substr(0, equals);
    std::string value = assignment.substr(equals + 1);
    std::erase(name, ' ');
    value.erase(0, value.find_first_not_of(' '));
    const auto found = std::ranges::find(program.parameters, name, &Parameter::name);
    if (found == program.parameters.end()) {
      std::vector<std::string_view> names;
      for (const Parameter& parameter : program.parameters) names.push_back(parameter.name);
      const std::string hint = suggestion(name, names);
      fail("--set {}: {} has no param '{}'{}", shown, program.file, printable(name),
           hint.empty() && !names.empty() ? fmt::format(". It has {}", fmt::join(names, ", ")) : hint);
    }
    try {
      found->value = parse_integer(value);
    } catch (const Error& error) {
      fail("--set {}: {}", shown, error.what());
    }
    if (found->value < 1 && positive_parameters(program).contains(name)) {
      fail("--set {}: in {}, {} is at least 1", shown, program.file, name);
    }
  }
}

}  // namespace heapwright::mop
