#include "heapwright/lift/writer.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <memory>

#include "heapwright/lift/lowering.hpp"
#include "heapwright/lift/runtime_text.hpp"
#include "heapwright/lift/source_text.hpp"

namespace heapwright::lift {
namespace {

class ReplayWriter {
 public:
  ReplayWriter(const Replay& replay, Names& names)
      : replay_(replay),
        grammar_(replay.grammar),
        plans_(replay.plans),
        types_(replay.types),
        names_(names),
        threads_(static_cast<std::uint32_t>(replay.bodies.size())),
        written_(replay.plans.size()) {}

  Draft write() {
    lower_all();
    for (const FieldId field : replay_.script.statics) name_static(field);
    const std::string tables = lay_out_tables();
    std::string methods;
    for (SymbolId id = grammar_.symbol_count(); id-- > 0;) {
      if (written_[id] && !plans_[id].is_table) methods += method(id, *written_[id]);
    }
    const Bank hand_over{"HandOver", replay_.encoding.hand_overs + threads_ * passing_slots_, 0, threads_};
    const Bank roots{"Roots", replay_.script.roots, static_cast<std::uint32_t>(statics_.size()), threads_};
    const bool has_roots = roots.size + roots.size_for_copies > 0;
    std::string text = std::string(kParameters) + types_.declarations();
    if (hand_over.size > 0)
      text += "// Where an object waits for another method or thread.\n" + hand_over.declaration();
    if (has_roots) text += "// What the runtime and its library hold.\n" + roots.declaration();
    text +=
        '\n' + main_text((hand_over.size > 0 ? hand_over.set_up() : "") + (has_roots ? roots.set_up() : ""));
    text += run_text() + methods;
    if (hand_over.size > 0) text += hand_over.setter("give") + hand_over.getter("take", true);
    if (has_roots) text += roots.setter("set_root") + roots.getter("root", false) + static_accessors();
    return {text + tables,
            {threads_, replay_.script.latches, hand_over.size, count_hand_overs(), roots.size},
            types_.renamings()};
  }

 private:
  using Kind = Instruction::Kind;

  struct Written {
    Routine routine;
    std::string name;
    bool needs_me = false;
    std::int64_t start = 0;  // In the script.
  };

  struct Argument {
    std::string text;
    TypeId type = Types::kObject;
  };
  using Arguments = std::vector<Argument>;

  struct StaticNames {
    std::uint32_t root = 0;
    std::string getter;
    std::string setter;
  };

  [[nodiscard]] bool is_operation(SymbolId id) const {
    return grammar_.symbol(id).kind == Symbol::Kind::kOperation;
  }

  [[nodiscard]] bool needs_me(const Instruction& instruction) const {
    if (instruction.kind != Kind::kApply)
      return instruction.kind == Kind::kPass || instruction.kind == Kind::kReceive;
    if (!is_operation(instruction.id)) return written_[instruction.id]->needs_me;
    const Action action = grammar_.symbol(instruction.id).action;
    return (action >= Action::kLoadStatic && action <= Action::kTake) ||
           (action >= Action::kStoreStatic && action <= Action::kGive) || action >= Action::kSignal;
  }

  void lower_all() {
    std::vector<bool> is_called(plans_.size());
    for (const StepId body : replay_.bodies) is_called[grammar_.step(body).symbol] = true;
    for (SymbolId id = grammar_.symbol_count(); id-- > 0;) {
      if (!is_called[id] || is_operation(id)) continue;
      written_[id] = std::make_unique<Written>(Written{lower(id, grammar_, plans_)});
      for (const Instruction& instruction : written_[id]->routine.instructions) {
        if (instruction.kind == Kind::kApply) is_called[instruction.id] = true;
        if (instruction.kind == Kind::kPass) passing_slots_ = std::max(passing_slots_, instruction.id + 1);
      }
    }
    for (SymbolId id = 0; id < grammar_.symbol_count(); ++id) {
      if (!written_[id]) continue;
      Written& written = *written_[id];
      const auto& instructions = written.routine.instructions;
      written.needs_me =
          plans_[id].is_table || std::any_of(instructions.begin(), instructions.end(),
                                             [&](const Instruction& one) { return needs_me(one); });
      if (!plans_[id].is_table) written.name = names_.claim(name_for(id));
    }
  }

  [[nodiscard]] std::string name_for(SymbolId id) const {
    const Symbol& symbol = grammar_.symbol(id);
    std::string kind = symbol.kind == Symbol::Kind::kLoop       ? "repeat"
                       : symbol.kind == Symbol::Kind::kSequence ? "part"
                                                                : "call";
    if (replay_.options.anonymize || plans_[id].namesake == 0) return kind;
    const std::string method(short_method_name(replay_.origins.method_name(plans_[id].namesake)));
    return symbol.subject != 0 ? method : method + '_' + kind;
  }

  /// Each passes through a slot once for each time that it is put there.
  [[nodiscard]] std::uint64_t count_hand_overs() const {
    std::uint64_t count = 0;
    for (SymbolId id = 0; id < grammar_.symbol_count(); ++id) {
      const Symbol& symbol = grammar_.symbol(id);
      if (symbol.action == Action::kGive) count += plans_[id].executions;
      if (!written_[id]) continue;
      const std::size_t passed = Convention(symbol, plans_[id], false).passed.size();
      const bool returns = symbol.outputs > 0 && symbol.kind != Symbol::Kind::kRequest;
      count += plans_[id].executions * (passed + symbol.outputs - (returns ? 1 : 0));
    }
    return count;
  }

  // Statements.

  [[nodiscard]] std::string as(TypeId type, const Argument& argument) const {
    return types_.is_subtype(argument.type, type)
               ? argument.text
               : fmt::format("Cast({}, {})", types_.name(type), argument.text);
  }

  [[nodiscard]] std::string passing_slot(std::uint32_t slot) const {
    const Sum sum{threads_ == 1 ? "" : fmt::format("me % {} * {}", threads_, passing_slots_),
                  replay_.encoding.hand_overs + slot};
    return sum.text();
  }

  static std::string four(const Arguments& arguments) {
    std::vector<std::string> texts;
    for (const Argument& argument : arguments) texts.push_back(argument.text);
    texts.resize(kTableOperands, "null");
    return joined(texts);
  }

  /// `target` is such as "x = ", or empty.
  [[nodiscard]] std::string operation(SymbolId id, const std::string& target, const Arguments& in,
                                      const std::vector<std::string>& given) const {
    const Symbol& symbol = grammar_.symbol(id);
    const std::uint32_t subject = symbol.subject;
    std::vector<std::string> numbers;
    auto next = given.begin();
    for (const auto& constant : plans_[id].constants)
      numbers.push_back(constant ? std::to_string(*constant) : *next++);
    const std::string number = numbers.empty() ? "" : numbers[0];
    const auto input = [&](std::size_t index) { return index < in.size() ? in[index].text : "null"; };
    const auto field = [&] { return as(types_.owner(subject), in[0]) + '.' + types_.field_name(subject); };
    const auto element = [&] { return fmt::format("{}[{}]", as(subject, in[0]), number); };
    const auto latch = [&] {
      return fmt::format("me / {} * {} + {}", threads_, replay_.script.latches, number);
    };
    const auto array = [&](std::size_t index) {
      return in[index].type == Types::kObjectArray ? in[index].text
                                                   : fmt::format("Cast(Object[], {})", in[index].text);
    };
    switch (symbol.action) {
      case Action::kNew:
      case Action::kNewArray: {
        const Origin& origin = replay_.origins[subject];
        return (origin.is_marked ? "@liveness " : "") + target + types_.creation(origin.type, number);
      }
      case Action::kLoad: return target + field();
      case Action::kLoadElement: return target + element();
      case Action::kLoadStatic: return fmt::format("{}{}(me)", target, statics_.at(subject).getter);
      case Action::kLoadRoot: return fmt::format("{}root(me, {})", target, number);
      case Action::kTake: return fmt::format("{}take(me, {})", target, number);
      case Action::kStore: return field() + " = " + input(1);
      case Action::kStoreElement: return element() + " = " + input(1);
      case Action::kStoreStatic: return fmt::format("{}(me, {})", statics_.at(subject).setter, input(0));
      case Action::kStoreRoot: return fmt::format("set_root(me, {}, {})", number, input(0));
      case Action::kGive: return fmt::format("give(me, {}, {})", number, input(0));
      case Action::kCopy:
        return fmt::format("copy({}, {}, {}, {}, {})", array(0), numbers[0], array(1), numbers[1],
                           numbers[2]);
      // A compiler would let go of a local that is never read, but a use that the trace lacks hides drag.
      case Action::kKeep: return replay_.options.uses ? "" : "use " + input(0);
      case Action::kUse: return "use " + input(0);
      case Action::kSignal: return fmt::format("signal({})", latch());
      case Action::kAwait: return fmt::format("await({})", latch());
      default: return fmt::format("spawn thread(me / {0} * {0} + {1}, {2})", threads_, number, four(in));
    }
  }

  [[nodiscard]] std::string application(SymbolId id, const std::string& target, const Arguments& in,
                                        const std::vector<std::string>& numbers) const {
    if (is_operation(id)) return operation(id, target, in, numbers);
    const Written& callee = *written_[id];
    const std::string start = grammar_.symbol(id).kind == Symbol::Kind::kRequest ? "event " : target;
    if (plans_[id].is_table) return fmt::format("{}play(me, {}, {})", start, callee.start, four(in));
    std::vector<std::string> arguments;
    if (callee.needs_me) arguments.emplace_back("me");
    for (const Argument& argument : in) arguments.push_back(argument.text);
    arguments.insert(arguments.end(), numbers.begin(), numbers.end());
    return fmt::format("{}{}({})", start, callee.name, joined(arguments));
  }

  [[nodiscard]] std::string statement(const Instruction& instruction, const std::string& target,
                                      const Arguments& in, const std::vector<std::string>& numbers) const {
    switch (instruction.kind) {
      case Kind::kApply: return application(instruction.id, target, in, numbers);
      case Kind::kPass: return fmt::format("give(me, {}, {})", passing_slot(instruction.id), in[0].text);
      case Kind::kReceive: return fmt::format("{}take(me, {})", target, passing_slot(instruction.id));
      case Kind::kMove: return target + in[0].text;
      case Kind::kClear: return target + "null";
      case Kind::kLoop: return fmt::format("Loop(i{}, 0, {}, 1) {{", instruction.id, numbers[0]);
      case Kind::kEnd: return "}";
      default: return in.empty() ? "" : "return " + in[0].text;
    }
  }

  [[nodiscard]] std::string method(SymbolId id, const Written& written) const {
    const Routine& routine = written.routine;
    const Plan& plan = plans_[id];
    std::vector<bool> is_declared(routine.locals.size());
    const auto declared = [&](Local local) {
      const std::string type = is_declared[local] ? "" : types_.name(routine.locals[local]) + ' ';
      is_declared[local] = true;
      return fmt::format("{}v{}", type, local);
    };
    std::vector<std::string> parameters;
    if (written.needs_me) parameters.emplace_back("int me");
    for (Local local = 0; local < routine.parameters; ++local) parameters.push_back(declared(local));
    for (std::size_t index = 0; index < plan.constants.size(); ++index) {
      if (!plan.constants[index]) parameters.push_back(fmt::format("int n{}", index));
    }
    const bool returns = !routine.instructions.back().inputs.empty();
    std::string text = fmt::format("{} {}({}) {{\n", returns ? types_.name(plan.output_types[0]) : "void",
                                   written.name, joined(parameters));
    for (const Instruction& instruction : routine.instructions) {
      Arguments in;
      for (const Local local : instruction.inputs)
        in.push_back({fmt::format("v{}", local), routine.locals[local]});
      std::vector<std::string> numbers;
      for (const Sum& sum : instruction.numbers) numbers.push_back(sum.text());
      const std::string target = instruction.output ? declared(*instruction.output) + " = " : "";
      const std::string line = statement(instruction, target, in, numbers);
      if (!line.empty()) text += line + '\n';
    }
    return text + "}\n\n";
  }

  // Tables.

  /// The statement of `apply` for an entry of a table.
  [[nodiscard]] std::string leaf(const Instruction& instruction) const {
    Arguments in;
    for (std::size_t index = 0; index < instruction.inputs.size(); ++index) {
      in.push_back({std::string(1, static_cast<char>('a' + index))});
    }
    if (instruction.kind == Kind::kApply) {
      if (plans_[instruction.id].is_table) return "event play(me, script[at], a, b, c, d)";
      const Convention convention(grammar_.symbol(instruction.id), plans_[instruction.id], true);
      for (std::uint32_t slot = convention.received; slot < convention.passed.size(); ++slot) {
        in.push_back({fmt::format("take(me, {})", passing_slot(slot))});
      }
    }
    std::vector<std::string> numbers;
    while (numbers.size() < instruction.numbers.size()) {
      numbers.push_back(fmt::format("script[{}]", Sum{"at", static_cast<Number>(numbers.size())}.text()));
    }
    return statement(instruction, instruction.output ? "x = " : "", in, numbers);
  }

  [[nodiscard]] bool calls_table(const Instruction& instruction) const {
    return instruction.kind == Kind::kApply && plans_[instruction.id].is_table;
  }
  [[nodiscard]] bool requests_table(const Instruction& instruction) const {
    return calls_table(instruction) && grammar_.symbol(instruction.id).kind == Symbol::Kind::kRequest;
  }
  [[nodiscard]] bool has_leaf(const Instruction& instruction) const {
    return instruction.kind != Kind::kReturn && (!calls_table(instruction) || requests_table(instruction));
  }
  /// The same for instructions that share a statement.
  [[nodiscard]] std::uint64_t leaf_key(const Instruction& instruction) const {
    return calls_table(instruction) ? ~std::uint64_t{0}
                                    : std::uint64_t{raw(instruction.kind)} << 32 | instruction.id;
  }

  template <typename Visit>
  void for_each_entry(Visit&& visit) {
    for (SymbolId id = 0; id < grammar_.symbol_count(); ++id) {
      if (!written_[id] || !plans_[id].is_table) continue;
      for (const Instruction& instruction : written_[id]->routine.instructions) visit(id, instruction);
    }
  }

  /// Numbers keys from 0, by falling weight.
  static std::vector<std::uint64_t> rank(boost::unordered_flat_map<std::uint64_t, std::uint64_t>& weights) {
    std::vector<std::pair<std::uint64_t, std::uint64_t>> order;
    order.reserve(weights.size());
    for (const auto& [key, weight] : weights) order.emplace_back(~weight, key);
    std::sort(order.begin(), order.end());
    std::vector<std::uint64_t> keys;
    for (const auto& entry : order) {
      weights[entry.second] = keys.size();
      keys.push_back(entry.second);
    }
    return keys;
  }

  std::string lay_out_tables() {
    StepFormat format;
    boost::unordered_flat_map<std::uint64_t, std::uint64_t> leaves;
    std::int64_t length = 0;
    for_each_entry([&](SymbolId id, const Instruction& instruction) {
      Written& written = *written_[id];
      if (&instruction == written.routine.instructions.data()) written.start = length;
      length +=
          1 + static_cast<std::int64_t>(instruction.numbers.size()) + (requests_table(instruction) ? 1 : 0);
      if (has_leaf(instruction)) leaves[leaf_key(instruction)] += plans_[id].executions;
      format.locals = std::max(format.locals, static_cast<std::uint32_t>(written.routine.locals.size()));
      format.most_operands =
          std::max(format.most_operands, static_cast<std::uint32_t>(instruction.inputs.size()));
      format.longest = std::max(format.longest, written.routine.instructions.size());
    });
    if (length == 0) return "";
    Dispatcher apply{"apply", "int me, int operation, int at, Object a, Object b, Object c, Object d",
                     "me, operation, at, a, b, c, d", true, std::vector<std::string>(rank(leaves).size())};
    format.calls = 1 + static_cast<std::int64_t>(leaves.size());
    format.operations =
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(format.calls + length)));

    const auto step_of = [&](const Instruction& instruction) {
      std::int64_t step = 0;
      for (std::size_t index = instruction.inputs.size(); index-- > 0;) {
        step = step * StepFormat::kOperands + Number{2} * instruction.inputs[index] + 1 +
               (instruction.released >> index & 1);
      }
      step = step * StepFormat::kArities + std::ssize(instruction.numbers) +
             (requests_table(instruction) ? 1 : 0);
      step = (step * StepFormat::kTargets + (instruction.output ? *instruction.output + 1 : 0)) *
             format.operations;
      if (has_leaf(instruction)) return step + 1 + static_cast<std::int64_t>(leaves[leaf_key(instruction)]);
      return instruction.kind == Kind::kReturn ? step : step + format.calls + written_[instruction.id]->start;
    };
    boost::unordered_flat_map<std::uint64_t, std::uint64_t> steps;
    for_each_entry([&](SymbolId /*id*/, const Instruction& instruction) {
      if (++steps[step_of(instruction)] == 1 && has_leaf(instruction)) {
        apply.statements[leaves[leaf_key(instruction)]] = leaf(instruction);
      }
    });
    const std::vector<std::uint64_t> ranked = rank(steps);
    std::vector<std::int64_t> script;
    for_each_entry([&](SymbolId /*id*/, const Instruction& instruction) {
      script.push_back(static_cast<std::int64_t>(steps[step_of(instruction)]));
      for (const Sum& sum : instruction.numbers) script.push_back(sum.constant);
      if (requests_table(instruction)) script.push_back(written_[instruction.id]->start);
    });
    return player_text(format) + apply.text() +
           table_text("steps", std::vector<std::int64_t>(ranked.begin(), ranked.end())) +
           table_text("script", script);
  }

  // The frame around it all.

  void name_static(FieldId field) {
    const std::string name = types_.name(types_.owner(field)) + '_' + types_.field_name(field);
    const auto root = static_cast<std::uint32_t>(replay_.script.roots + statics_.size());
    statics_[field] = {root, names_.claim("get_" + name), names_.claim("set_" + name)};
  }

  [[nodiscard]] std::string static_accessors() const {
    std::string text;
    for (const auto& [field, names] : statics_) {
      text += fmt::format(
          "{0} {1}(int me) {{\nIf (copies == 1) {{ return {3} }}\nreturn root(me, {4})\n}}\n\n"
          "void {2}(int me, {0} x) {{\nIf (copies == 1) {{ {3} = x }} Else {{ set_root(me, {4}, x) "
          "}}\n}}\n\n",
          types_.name(types_.field_type(field)), names.getter, names.setter,
          types_.name(types_.owner(field)) + '.' + types_.field_name(field), names.root);
    }
    return text;
  }

  [[nodiscard]] std::string thread_statement(std::uint32_t thread) const {
    const Step& body = grammar_.step(replay_.bodies[thread]);
    const Encoding::Thread& launch = replay_.encoding.threads[thread];
    Arguments in;
    for (std::uint32_t input = 0; input < grammar_.symbol(body.symbol).inputs; ++input) {
      in.push_back({std::string(1, static_cast<char>('a' + launch.arguments - 1 - body.depths[input]))});
    }
    return application(body.symbol, "", in, {}) + (launch.has_children ? "\njoin" : "");
  }

  [[nodiscard]] std::string run_text() const {
    std::string reset;
    if (replay_.script.roots > 0) {
      reset = fmt::format("Loop(slot, 0, {}, 1) {{ set_root(me, slot, null) }}\n", replay_.script.roots);
    }
    for (const auto& entry : statics_) reset += entry.second.setter + "(me, null)\n";
    std::string text = fmt::format(
        "void run(int c) {{\nLoop(round, 0, rounds, 1) {{\n"
        "// Tells a thread from those of other rounds and copies.\nint me = (round * copies + c) * "
        "{}\n{}{}\n}}\n}}\n\n",
        threads_, reset.empty() ? "" : "If (round > 0) { reset(me) }\n", thread_statement(0));
    if (!reset.empty()) text += fmt::format("void reset(int me) {{\n{}}}\n\n", reset);
    if (threads_ == 1) return text;
    Dispatcher choice{"thread$", "int me, int operation, Object a, Object b, Object c, Object d",
                      "me, operation, a, b, c, d"};
    for (std::uint32_t thread = 1; thread < threads_; ++thread)
      choice.statements.push_back(thread_statement(thread));
    return text +
           fmt::format(
               "void thread(int me, Object a, Object b, Object c, Object d) {{\n"
               "thread$(me, me % {} - 1, a, b, c, d)\n}}\n\n",
               threads_) +
           choice.text();
  }

  const Replay& replay_;
  const Grammar& grammar_;
  const std::vector<Plan>& plans_;
  const Types& types_;
  Names& names_;
  std::uint32_t threads_;
  std::uint32_t passing_slots_ = 0;  // For each thread.
  std::vector<std::unique_ptr<Written>> written_;
  std::map<FieldId, StaticNames> statics_;
};

}  // namespace

Draft write_replay(const Replay& replay, Names& names) { return ReplayWriter(replay, names).write(); }

}  // namespace heapwright::lift
