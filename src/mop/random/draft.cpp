#include "heapwright/mop/random/draft.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "heapwright/mop/random/world.hpp"

namespace heapwright::mop {
namespace {

/// Every method takes an integer, which bounds its recursion, and then references.
struct Signature {
  std::string name;
  Type result;
  std::vector<Type> references;
  bool is_isolated = false;  ///< It touches no static, so it can run beside others.
  std::uint64_t cost = 0;    ///< About how many statements a call runs.
};

struct Term {
  std::string text;
  Type type;
};

// Where two random parts go into one text they are drawn first, since C++ leaves the order of arguments open.
class Drafter {
 public:
  explicit Drafter(const RandomOptions& options)
      : options_(options), world_(options.seed), random_(world_.random), program_(world_.program) {}

  std::string run() {
    out_ = fmt::format("// heapwright mop random --seed {} --methods {}{}\n", options_.seed, options_.methods,
                       options_.threads ? "" : " --no-threads");
    out_ += world_.declarations();
    for (std::uint32_t count = 0; count < options_.methods; ++count)
      method(count < (options_.methods + 1) / 2);
    main();
    return out_ + thread_methods_;
  }

 private:
  static constexpr std::uint64_t kMethodCost = 1500;
  static constexpr std::uint64_t kMakerCost = 30;

  template <typename... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    out_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
    cost_ += repeats_;
  }

  std::string integer(int depth = 2) {
    const std::uint32_t choice = random_.below(depth > 0 ? 10 : 5);
    if (choice < 2 && !integers_.empty()) return world_.pick(integers_);
    if (choice < 3) return fmt::to_string(random_.below(9));
    if (choice == 3) return program_.parameters[0].name;
    if (choice == 4) return fmt::to_string(static_cast<std::int64_t>(random_.next()) >> random_.below(64));
    const std::string left = integer(depth - 1);
    if (choice == 5)
      return fmt::format("{}[rand({}, {})]", program_.tables[0].name, left, RandomWorld::kLength);
    if (choice == 6) {
      const std::string_view sign = random_.percent(50) ? "/" : "%";
      return fmt::format("(-({}) {} {})", left, sign, world_.pick(std::array{-7, -1, 2, 3, 1000003}));
    }
    const char sign = "+-*"[choice - 7];
    return fmt::format("({} {} {})", left, sign, integer(depth - 1));
  }

  std::string below(std::uint32_t limit) {
    return random_.percent(50) ? fmt::to_string(random_.below(limit))
                               : fmt::format("rand({}, {})", integer(), limit);
  }

  /// Extends a path by a field or an index, if its type has one.
  bool step(Term& path, bool to_write) {
    if (path.type.is_array()) {
      if (!path.type.element().is_reference()) return false;
      path = {fmt::format("{}[{}]", path.text, below(RandomWorld::kLength)), path.type.element()};
      return true;
    }
    if (const Type cast = world_.subtype_of(path.type);
        cast != path.type && !cast.is_array() && random_.percent(20)) {
      path = {fmt::format("Cast({}, {})", program_.name_of(cast), path.text), cast};
    }
    std::vector<std::uint32_t> fields = program_.instance_fields(path.type.base);
    std::erase_if(fields, [&](std::uint32_t id) {
      return !program_.fields[id].type.is_reference() || (program_.fields[id].is_weak && !to_write);
    });
    if (fields.empty()) return false;
    const Field& field = program_.fields[world_.pick(fields)];
    path = {path.text + '.' + field.name, field.type};
    return true;
  }

  Term root() {
    std::vector<Term> statics;
    for (const Field& field : program_.fields) {
      if (field.is_static)
        statics.push_back({program_.classes[field.owner].name + '.' + field.name, field.type});
    }
    return world_.pick(is_isolated_ || random_.percent(75) ? locals_ : statics);
  }

  Term path() {
    Term made = root();
    for (std::uint32_t left = random_.skewed_below(4); left > 0 && step(made, false); --left) {
    }
    return made;
  }

  Term place() {
    Term made = path();
    return random_.percent(70) && step(made, true) ? made : root();
  }

  std::string fresh(Type type) {
    cost_ += repeats_ * kMakerCost;
    const Type made = world_.subtype_of(type);
    return world_.make(made, fmt::to_string(1 + random_.below(2)));
  }

  /// An earlier method that this one can afford.
  const Signature* callee() {
    if (signatures_.empty()) return nullptr;
    const Signature& found = world_.pick(signatures_);
    return (is_isolated_ && !found.is_isolated) || cost_ + repeats_ * found.cost > budget_ ? nullptr : &found;
  }

  std::string call(const Signature& method, const std::string& depth) {
    cost_ += repeats_ * method.cost;
    std::string text = method.name + '(' + depth;
    for (const Type type : method.references) text += ", " + value(type, false);
    return text + ')';
  }

  std::string value(Type type, bool may_call = true) {
    if (may_call && random_.percent(7)) return "null";
    if (const Signature* method = callee();
        may_call && method != nullptr && program_.is_subtype(method->result, type)) {
      return call(*method, below(3));
    }
    for (int tries = random_.percent(70) ? 8 : 0; tries > 0; --tries) {
      const Term found = path();
      if (program_.is_subtype(found.type, type) ||
          (program_.is_subtype(type, found.type) && random_.percent(30))) {
        return found.text;
      }
    }
    if (random_.percent(60)) return fresh(type);
    const Type made = world_.subtype_of(type);
    if (!made.is_array()) return fmt::format("NewInstance({})", program_.name_of(made));
    return fmt::format("NewArray({}, {}, {})", program_.classes[made.base].name, below(12), made.dimensions);
  }

  void block(std::uint32_t length) {
    ++nesting_;
    while (length-- > 0) statement();
    --nesting_;
  }

  void loop() {
    const std::string index = world_.fresh_name();
    const std::uint32_t turns = 2 + random_.below(3);
    if (random_.percent(70)) {
      line("Loop({}, 0, {}, 1) {{", index,
           random_.percent(30) ? program_.parameters[0].name : below(turns + 1));
    } else {
      line("Loop({}, {}, -1, -2) {{", index, 2 * turns - 1);
    }
    integers_.push_back(index);
    repeats_ *= turns;
    block(1 + random_.below(4));
    repeats_ /= turns;
    integers_.pop_back();
    line("}}");
  }

  void branch() {
    const std::string left = integer();
    const char* sign = world_.pick(std::array{"<", "<=", "==", "!=", ">=", ">"});
    line("If ({} {} {}) {{", left, sign, integer());
    block(1 + random_.below(3));
    if (!exit_.empty() && random_.percent(15)) line("{}", exit_);
    if (random_.percent(50)) {
      line("}} Else {{");
      block(1 + random_.below(2));
    }
    line("}}");
  }

  void copy() {
    for (int tries = 0; tries < 8; ++tries) {
      const Term from = path();
      const Term to = random_.percent(30) ? from : path();
      if (!from.type.is_array() || !to.type.is_array() || !program_.is_subtype(from.type, to.type)) continue;
      const std::array numbers{below(2), below(2), below(RandomWorld::kLength)};
      return line("copy({}, {}, {}, {}, {})", from.text, numbers[0], to.text, numbers[1], numbers[2]);
    }
  }

  void statement() {
    const std::uint32_t choice = random_.below(100);
    const bool may_nest = nesting_ < 3 && cost_ < budget_;
    if (const Signature* method = callee(); choice < 14 && method != nullptr) {
      const char* prefix = random_.percent(25) ? "event " : "";
      return line("{}{}", prefix, call(*method, below(3)));
    }
    if (choice < 24 && may_nest) return loop();
    if (choice < 32 && may_nest) return branch();
    if (choice < 44) return line("use {}", path().text);
    if (choice < 50) return copy();
    if (choice < 54) return line("{} = {}", integers_[0], integer());
    if (choice < 55) return line("work({})", below(50));
    const Term target = place();
    const std::string source = value(target.type);
    line("{} = {}", target.text, source == target.text ? fresh(target.type) : source);
  }

  /// After the line that opens a method, whose parameters are in `locals_`.
  void begin_body(bool is_isolated, std::uint64_t budget) {
    is_isolated_ = is_isolated;
    budget_ = budget;
    cost_ = 0;
    exit_.clear();
    integers_ = {world_.fresh_name()};
    line("int {} = {}", integers_[0], random_.below(100));
    for (std::uint32_t left = 2 + random_.below(3); left > 0; --left) add_local(world_.pick(world_.types));
  }

  const std::string& add_local(Type type) {
    const std::string name = world_.fresh_name();
    line("{} {} = {}", program_.name_of(type), name, fresh(type));
    return locals_.emplace_back(Term{name, type}).text;
  }

  void method(bool is_isolated) {
    Signature made{
        world_.fresh_name(), random_.percent(60) ? world_.pick(world_.types) : Type{}, {}, is_isolated};
    const std::string depth = world_.fresh_name();
    std::string parameters = "int " + depth;
    locals_.clear();
    for (std::uint32_t left = random_.below(3); left > 0; --left) {
      made.references.push_back(world_.pick(world_.types));
      locals_.push_back({world_.fresh_name(), made.references.back()});
      parameters += fmt::format(", {} {}", program_.name_of(locals_.back().type), locals_.back().text);
    }
    line("{} {}({}) {{", program_.name_of(made.result), made.name, parameters);
    begin_body(is_isolated, kMethodCost);
    integers_.push_back(depth);
    const std::string result = made.result.base == kVoid ? "" : add_local(made.result);
    exit_ = "return " + result;
    block(3 + random_.below(6));
    if (random_.percent(35)) {
      line("If ({} > 0) {{", depth);
      line("{}{}", result.empty() ? "" : result + " = ", call(made, depth + " - 1"));
      line("}}");
      cost_ *= 2;
    }
    block(1 + random_.below(4));
    if (!result.empty()) line("{}", exit_);
    line("}}");
    made.cost = cost_;
    signatures_.push_back(std::move(made));
  }

  /// Threads that run at once, each on objects of its own.
  void parallel_threads() {
    const Signature& task = signatures_[random_.below((options_.methods + 1) / 2)];
    const std::string worker = world_.fresh_name();
    const std::string results = world_.fresh_name();
    std::string work = task.name + "(rand(slot, 3)";
    for (const Type type : task.references) work += ", " + world_.make(type, "2");
    thread_methods_ += fmt::format("void {}(Object[] results, int slot) {{\n{}{})\n}}\n", worker,
                                   task.result.base == kVoid ? "" : "results[slot] = ", work);
    line("{} = NewArray(Object, 3, 1)", results);
    line("Loop(slot, 0, 3, 1) {{\nspawn {}({}, slot)\n}}\njoin", worker, results);
  }

  /// A thread that shares everything, and runs while main waits.
  void relay_thread() {
    const Signature& task = world_.pick(signatures_);
    const std::string relay = world_.fresh_name();
    std::string parameters;
    std::string passed;
    std::string arguments;
    for (const Type type : task.references) {
      const std::string name = world_.fresh_name();
      parameters += fmt::format(", {} {}", program_.name_of(type), name);
      passed += ", " + name;
      std::vector<Term> fitting = locals_;  // Locals cannot fault, and this statement must stay.
      std::erase_if(fitting, [&](const Term& local) { return !program_.is_subtype(local.type, type); });
      arguments += ", " + (fitting.empty() ? add_local(type) : world_.pick(fitting).text);
    }
    thread_methods_ += fmt::format("void {}(int latch{}) {{\nawait(latch)\n{}(1{})\nsignal(latch + 1)\n}}\n",
                                   relay, parameters, task.name, passed);
    latch_ += 2;
    line("spawn {}({}{})", relay, latch_, arguments);
    block(2);
    line("signal({})\nawait({})\njoin", latch_, latch_ + 1);
  }

  void main() {
    locals_.clear();
    line("void main() {{");
    begin_body(false, 0);
    for (const Field& field : program_.fields) {
      if (field.is_static)
        line("{}.{} = {}", program_.classes[field.owner].name, field.name, fresh(field.type));
    }
    for (const Signature& method : signatures_) {
      budget_ = cost_ + kMethodCost;
      line("{}", call(method, below(3)));
      block(1 + random_.below(3));
      if (options_.threads && random_.percent(12)) parallel_threads();
      if (options_.threads && random_.percent(12)) relay_thread();
      if (random_.percent(35)) line("checkpoint");
    }
    line("checkpoint\n}}");
  }

  RandomOptions options_;
  RandomWorld world_;
  Random& random_;
  const Program& program_;
  std::string out_;
  std::string thread_methods_;
  std::vector<Signature> signatures_;
  std::uint32_t latch_ = 0;

  // The method being written.
  std::vector<Term> locals_;
  std::vector<std::string> integers_;  // The first can be assigned.
  std::string exit_;
  bool is_isolated_ = false;
  std::uint64_t budget_ = 0;
  std::uint64_t cost_ = 0;
  std::uint64_t repeats_ = 1;
  std::uint32_t nesting_ = 0;
};

}  // namespace

std::string draft_program(const RandomOptions& options) { return Drafter(options).run(); }

}  // namespace heapwright::mop
