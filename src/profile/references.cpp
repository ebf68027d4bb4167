#include "heapwright/profile/references.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace heapwright::profile {
namespace {

/// A longer chain keeps its root and its end.
constexpr std::size_t kMaxSteps = 10;
/// Where a class's layout is unknown, slots past these are as an array's.
constexpr std::uint32_t kMaxNamelessSlots = 16;

std::string root_name(trace::RootKind kind, const std::string& type, const trace::Frame& line) {
  const std::string made = line.file.empty() ? type : fmt::format("{} ({}:{})", type, line.file, line.line);
  switch (kind) {
    case trace::RootKind::kStack: return "a local " + made;
    case trace::RootKind::kInferred: return "an inferred root to " + made;
    case trace::RootKind::kJni: return "native code's " + type;
    default: return "the VM's " + type;
  }
}

}  // namespace

std::string short_name(const trace::Class& type) {
  if (type.name.empty()) return std::string(heap::kUnknownClass);
  // A hidden class's name ends in its address, and a lambda's has a count. Both change from run to run.
  std::string name = type.name.substr(0, std::min(type.name.find("/0x"), type.name.find(".0x")));
  name.erase(0, name.rfind('.') + 1);
  constexpr std::string_view kLambda = "$$Lambda";
  if (const std::size_t at = name.find(kLambda); at != std::string::npos)
    return name.substr(0, at + kLambda.size());
  const std::size_t inner = name.rfind('$') + 1;
  const bool is_named = std::isalpha(static_cast<unsigned char>(name[inner])) != 0;
  return type.application || !is_named ? name : name.substr(inner);
}

References::References(const trace::Catalog& catalog)
    : catalog_(catalog), slots_(catalog.classes.size()), statics_(catalog.statics.size()) {
  for (std::uint32_t id = 0; id < catalog.classes.size(); ++id) {
    has_application_ = has_application_ || catalog.classes[ClassId{id}].application;
  }
}

bool References::is_platform(const std::string& name) {
  return name.starts_with("java.") || name.starts_with("jdk.") || name.starts_with("sun.");
}

Step References::intern(const std::string& key, StepEntry entry) {
  const auto [found, added] = step_ids_.try_emplace(key, Step{static_cast<std::uint32_t>(steps_.size())});
  if (added) steps_.push_back(std::move(entry));
  return found->second;
}

Step References::links_of(const trace::Class& type) {
  std::string names;
  for (const trace::Field& field : type.references) {
    if (field.type == type.name) names += (names.empty() ? "" : "|") + field.name;
  }
  return intern("links " + type.name, {short_name(type) + '.' + names, true});
}

Step References::add_slots(ClassId type, std::uint32_t slot) {
  const trace::Class& holder = catalog_.classes[type];
  if (holder.kind != trace::ClassKind::kInstance ||
      slot >= std::max<std::size_t>(holder.references.size(), kMaxNamelessSlots)) {
    return Step::kElement;
  }
  std::vector<Step>& known = slots_[raw(type)];
  while (known.size() <= slot) {
    trace::Field field =
        known.size() < holder.references.size() ? holder.references[known.size()] : trace::Field();
    if (field.name.empty()) field.name = fmt::format("#{}", known.size());
    const trace::Class& owner =
        field.declared_in == ClassId::kNone ? holder : catalog_.classes[field.declared_in];
    StepEntry entry{short_name(owner) + '.' + field.name, is_own(owner)};
    if (owner.name == "java.lang.Thread" &&
        (field.name == "threadLocals" || field.name == "inheritableThreadLocals"))
      entry.own = true;
    entry.machinery = owner.name == "java.lang.Class" || owner.name == "java.lang.ClassLoader" ||
                      owner.name.starts_with("jdk.internal.loader.");
    if (field.type == owner.name) entry.in_chains = entry.own ? links_of(owner) : Step::kNone;
    known.push_back(keeps_alive(field.strength) ? intern(owner.name + '.' + field.name, entry) : Step::kNone);
  }
  return known[slot];
}

Step References::of_static(StaticId field) {
  Step& step = statics_[raw(field)];
  if (step != Step::kNone) return step;
  const trace::Static& entry = catalog_.statics[field];
  const trace::Class& owner = catalog_.classes[entry.owner];
  const std::string name = entry.name.empty() ? fmt::format("#{}", entry.offset) : entry.name;
  return step = intern(fmt::format("static {}.{}", owner.name, name),
                       {short_name(owner) + '.' + name, is_own(owner)});
}

Step References::of_root(trace::RootKind kind, SiteId site) {
  Step& step = roots_[{kind, site}];
  if (step != Step::kNone) return step;
  const std::string name = root_name(kind, short_name(catalog_.class_of(site)),
                                     catalog_.frames[catalog_.sites[site].application_frame]);
  return step = intern(name, {name, kind == trace::RootKind::kStack, true});
}

std::vector<Step> References::extended(std::vector<Step> steps, Step step) const {
  step = steps_[raw(step)].in_chains.value_or(step);
  if (step == Step::kNone) return steps;
  if (step == Step::kElement && steps.size() > 2 && steps.back() == step && steps.end()[-2] == step)
    return steps;
  // Going round again leads back to where the chain was. But the JDK's fields recur in unrelated collections,
  // so for those only the part since the application's last field counts.
  for (std::size_t length = steps.size(); length > 0 && step != Step::kElement; --length) {
    if (steps[length - 1] == step) {
      steps.resize(length);
      return steps;
    }
    if (is_own(steps[length - 1]) && !is_own(step)) break;
  }
  steps.push_back(step);
  while (steps.size() > kMaxSteps ||
         (steps.size() > 2 && steps[1] == Step::kGap && steps[2] == Step::kElement)) {
    steps.erase(steps.begin() + 1);
    steps[1] = Step::kGap;
  }
  return steps;
}

ChainId References::extend(ChainId chain, Step step) {
  const auto [extension, is_new] = extensions_.try_emplace(std::uint64_t{raw(chain)} << 32 | raw(step));
  if (!is_new) return extension->second;
  const auto [found, added] = chain_ids_.try_emplace(extended(chains_[raw(chain)], step),
                                                     ChainId{static_cast<std::uint32_t>(chains_.size())});
  if (added) chains_.push_back(found->first);
  return extension->second = found->second;
}

Chain References::spell(ChainId chain) const {
  Chain names;
  Step previous = Step::kNone;
  for (const Step step : chains_[raw(chain)]) {
    if (step != Step::kElement || names.empty()) {
      names.push_back(name(step));
    } else if (!steps_[raw(previous)].is_local) {
      names.back() += name(step);
    }
    previous = step;
  }
  return names;
}

}  // namespace heapwright::profile
