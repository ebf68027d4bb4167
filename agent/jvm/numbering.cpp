#include "jvm/numbering.hpp"

#include "classfile/bytes.hpp"
#include "classfile/descriptor.hpp"
#include "jvm/spool.hpp"

namespace heapwright::agent {

Numbering& Numbering::instance() {
  static Numbering& numbering = *new Numbering;
  return numbering;
}

Numbering::Name Numbering::intern(std::string_view name) {
  const auto [entry, added] = names_.try_emplace(std::string(name), texts_.size());
  if (added) texts_.push_back(&entry->first);
  return entry->second;
}

std::uint32_t Numbering::add_site(const rewrite::Place& place, std::string_view made, std::uint32_t caller) {
  std::string method = classfile::binary_name(place.owner).append(".").append(place.method);
  const std::scoped_lock guard(lock_);
  if (method == last_method_) {
    spool::note({.site = {{.line = place.line, .caller = caller}}});
  } else {
    spool::note({.site = {{method, std::string(place.file), place.line, caller}}});
    last_method_ = std::move(method);
  }
  made_.push_back(made.empty() ? 0 : intern(made));
  return static_cast<std::uint32_t>(made_.size() - 1) * 2 + (place.application ? 1 : 0);
}

std::uint32_t Numbering::add_site(const rewrite::Place& place, std::string_view made) {
  const std::uint32_t site = add_site(place, made, 0);
  if (site / 2 >= kMaxNumbers) throw classfile::Unrewritable("the program has too many sites");
  return site;
}

std::uint32_t Numbering::add_frame(const rewrite::Place& place, std::uint32_t caller) {
  return add_site(place, {}, caller);
}

std::uint32_t Numbering::add_sample(std::uint32_t site, std::uint32_t stack) {
  const std::scoped_lock guard(lock_);
  spool::note({.site = {{.caller = stack, .sample_of = site}}});
  made_.push_back(0);
  return static_cast<std::uint32_t>(made_.size() - 1) * 2 + site % 2;
}

std::uint32_t Numbering::add_number(std::array<Name, 3> names) {
  if (fields_.size() == kMaxNumbers) throw classfile::Unrewritable("the program has too many fields");
  fields_.push_back(names);
  return static_cast<std::uint32_t>(fields_.size() - 1);
}

std::uint32_t Numbering::add_field(std::string_view owner, std::string_view name, std::string_view type) {
  const std::scoped_lock guard(lock_);
  return add_number({intern(owner), intern(name), intern(type)});
}

std::uint32_t Numbering::add_constant() {
  const std::scoped_lock guard(lock_);
  return add_number({});
}

void Numbering::report(const std::string& what, const std::string& loss) {
  spool::note({.warning = what + " " + loss + "."});
}

void Numbering::add_method(const std::string& name, bool marked) {
  spool::note({.method = {{name, marked}}});
}

Numbering::FieldName Numbering::field(std::uint32_t number) {
  const std::scoped_lock guard(lock_);
  const auto [owner, name, type] = fields_.at(number);
  return {*texts_[owner], *texts_[name], *texts_[type]};
}

std::string Numbering::made_at(std::uint32_t site) {
  const std::scoped_lock guard(lock_);
  return *texts_[made_.at(site / 2)];
}

}  // namespace heapwright::agent
