#include "heapwright/mop/random/world.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "heapwright/mop/printer.hpp"

namespace heapwright::mop {
namespace {

constexpr const char* kAwkwardNames =
    "abstract and args assert async base break chan const def default defer del else eval False final fmt "
    "for func "
    "function go goto if import in init interface is lambda len let Main map namespace new nil None NaN "
    "package pass print prototype range ref runtime self select String string struct super System this "
    "Thread true type undefined unsafe var while with yield _ __proto__ __init__ $ a$b gr\u00f6\u00dfe "
    "\u6728";

}  // namespace

RandomWorld::RandomWorld(std::uint64_t seed) : random(seed), types{{kObject}} {
  std::istringstream names(kAwkwardNames);
  for (std::string name; names >> name;) unused_names_.push_back(name);

  for (std::uint32_t left = 3 + random.below(4); left > 0; --left) {
    const std::uint32_t super = random.percent(60) ? pick(types).base : kObject;
    types.push_back({static_cast<std::uint32_t>(program.classes.size())});
    program.classes.push_back({.name = fresh_name(), .super = super});
  }
  const std::vector<Type> classes = types;
  for (const Type array :
       {Type{pick(classes).base, 1}, Type{pick(classes).base, 1}, Type{kBool + random.below(kDouble), 1}}) {
    if (std::ranges::count(types, array) == 0) types.push_back(array);
  }
  if (random.percent(40)) types.push_back({types[classes.size() + random.below(2)].base, 2});

  for (std::uint32_t owner = kBuiltinCount; owner < program.classes.size(); ++owner) {
    for (std::uint32_t left = random.below(4); left > 0; --left) {
      add_field(owner, pick(random.percent(70) ? classes : types), false, random.percent(10));
    }
    for (std::uint32_t left = random.below(3); left > 0; --left)
      add_field(owner, {kBool + random.below(kDouble)}, false, false);
    if (owner == kBuiltinCount || random.percent(50)) add_field(owner, pick(types), true, false);
  }
  for (std::size_t count = 0; count < types.size(); ++count) makers_.push_back(fresh_name());

  program.parameters.push_back({.name = fresh_name(), .value = 2 + random.below(3)});
  Table& table = program.tables.emplace_back(Table{fresh_name()});
  while (table.values.size() < kLength)
    table.values.push_back(static_cast<std::int64_t>(random.next()) >> random.below(64));
}

void RandomWorld::add_field(std::uint32_t owner, Type type, bool is_static, bool is_weak) {
  program.classes[owner].fields.push_back(static_cast<std::uint32_t>(program.fields.size()));
  program.fields.push_back({fresh_name(), 0, type, owner, is_static, is_weak});
}

std::string RandomWorld::fresh_name() {
  if (unused_names_.empty() || random.percent(50)) return fmt::format("n{}", ++name_count_);
  std::swap(unused_names_[random.below(static_cast<std::uint32_t>(unused_names_.size()))],
            unused_names_.back());
  std::string name = std::move(unused_names_.back());
  unused_names_.pop_back();
  return name;
}

Type RandomWorld::subtype_of(Type type) {
  std::vector<Type> fitting;
  std::ranges::copy_if(types, std::back_inserter(fitting),
                       [&](Type each) { return program.is_subtype(each, type); });
  return fitting.empty() ? type : pick(fitting);
}

std::string RandomWorld::make(Type type, const std::string& depth) const {
  return fmt::format("{}({})", makers_[std::ranges::find(types, type) - types.begin()], depth);
}

std::string RandomWorld::maker(Type type) {
  const std::string name = program.name_of(type);
  std::string text = fmt::format("{} {} {{\n", name, make(type, "int depth"));
  if (type.is_array()) {
    text += fmt::format("made = NewArray({}, {} + depth, {})\n", program.classes[type.base].name, kLength,
                        type.dimensions);
  } else {
    text += fmt::format("made = NewInstance({})\n", name);
  }
  std::string filling;
  if (type.is_array() && type.element().is_reference()) {
    filling = fmt::format("Loop(i, 0, {}, 1) {{\nmade[i] = {}\n}}\n", kLength,
                          make(subtype_of(type.element()), "depth - 1"));
  }
  for (const std::uint32_t id : program.instance_fields(type.is_array() ? kObject : type.base)) {
    const Field& field = program.fields[id];
    if (field.type.is_reference())
      filling += fmt::format("made.{} = {}\n", field.name, make(subtype_of(field.type), "depth - 1"));
  }
  if (!filling.empty()) text += fmt::format("If (depth > 0) {{\n{}}}\n", filling);
  return text + "return made\n}\n";
}

std::string RandomWorld::declarations() {
  std::string text = print(program);
  for (const Type type : types) text += maker(type);
  return text;
}

}  // namespace heapwright::mop
