#include "heapwright/emit/writing/names.hpp"

#include <fmt/core.h>

#include <cctype>

#include "heapwright/emit/writing/text.hpp"

namespace heapwright::emit {
namespace {

/// A Java class is a file, and C# allows a name 512 letters.
constexpr std::size_t kMaxIdentifier = 80;

std::string plain_identifier(std::string_view wanted) {
  std::string name(wanted.substr(0, kMaxIdentifier));
  for (char& letter : name) {
    if (std::isalnum(static_cast<unsigned char>(letter)) == 0) letter = '_';
  }
  return std::isalpha(name.front()) != 0 ? name : "x" + name;
}

}  // namespace

bool Scope::has(const std::string& name) const {
  return clashes_.contains(name) || (outer_ != nullptr && outer_->has(name));
}

std::string Scope::claim(std::string_view wanted) {
  std::string name = plain_identifier(wanted);
  if (has(name)) {
    const std::string stem = name;
    do {
      const unsigned count = ++clashes_[stem];
      name = count == 1 ? stem + '_' : fmt::format("{}_{}", stem, count);
    } while (has(name));
  }
  clashes_.emplace(name, 0);
  return name;
}

Names::Names(const mop::Program& program, std::string_view reserved) {
  for_each_part(reserved, ' ', [&](std::string_view word) { reserved_.claim(word); });
  for (const mop::Class& each : program.classes) classes.push_back(globals_.claim(each.name));
  for (const mop::Method& each : program.methods) methods.push_back(globals_.claim(each.name));
  for (const mop::Parameter& each : program.parameters) parameters.push_back(globals_.claim(each.name));
  for (const mop::Table& each : program.tables) tables.push_back(globals_.claim(each.name));

  // Fields of one name share an identifier, so that those of a class and its ancestors always differ.
  Scope members(&reserved_);
  boost::unordered_flat_map<std::string_view, std::string> shared;
  for (const mop::Field& field : program.fields) {
    if (field.is_static) {
      fields.push_back(globals_.claim(classes[field.owner] + '_' + field.name));
      continue;
    }
    std::string& name = shared[field.name];
    if (name.empty()) name = members.claim(field.name);
    // C# forbids a member with its class's name.
    fields.push_back(name == classes[field.owner] ? members.claim(name) : name);
  }
}

std::vector<std::string> Names::locals(const mop::Method& method) const {
  Scope scope(&globals_);
  std::vector<std::string> names;
  names.reserve(method.locals.size());
  for (const mop::Local& local : method.locals) names.push_back(scope.claim(local.name));
  return names;
}

std::string parameter_key(std::string_view name) {
  std::string key;
  for (const char letter : name) {
    const auto byte = static_cast<unsigned char>(letter);
    key += byte < 0x80 ? std::string(1, letter) : fmt::format("%{:02X}", byte);
  }
  return key;
}

}  // namespace heapwright::emit
