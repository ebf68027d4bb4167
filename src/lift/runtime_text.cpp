#include "heapwright/lift/runtime_text.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "heapwright/lift/lowering.hpp"
#include "heapwright/lift/source_text.hpp"

namespace heapwright::lift {
namespace {

/// So few are static fields. An array would be an object that the trace does not have.
constexpr std::uint32_t kMostFields = 128;

bool has_fields(const Bank& bank) { return bank.size <= kMostFields; }

std::string accessor_body(const Bank& bank, const std::function<std::string(const std::string&)>& access) {
  const std::string alone =
      has_fields(bank)
          ? choice_text("slot", 0, bank.size,
                        [&](std::size_t slot) { return access(fmt::format("{}.s{}", bank.name, slot)); })
          : access(bank.name + ".slots[slot]");
  const std::string shared = fmt::format("{}.slots[me / {} % copies * {} + slot]", bank.name, bank.threads,
                                         bank.size + bank.size_for_copies);
  return fmt::format("If (copies == 1) {{\n{}\n}} Else {{\n{}\n}}\n", alone, access(shared));
}

}  // namespace

std::string Bank::declaration() const {
  std::string text = fmt::format("class {} {{ static Object[] slots;", name);
  for (std::uint32_t slot = 0; has_fields(*this) && slot < size; ++slot)
    text += fmt::format(" static Object s{};", slot);
  return text + " }\n";
}

std::string Bank::set_up() const {
  const std::string creation =
      fmt::format("{}.slots = NewArray(Object, copies * {}, 1)", name, size + size_for_copies);
  return has_fields(*this) ? fmt::format("If (copies != 1) {{ {} }}\n", creation) : creation + "\n";
}

std::string Bank::setter(const std::string& method) const {
  return fmt::format("void {}(int me, int slot, Object x) {{\n{}}}\n\n", method,
                     accessor_body(*this, [](const std::string& place) { return place + " = x"; }));
}

std::string Bank::getter(const std::string& method, bool clears) const {
  const auto access = [&](const std::string& place) {
    return "x = " + place + (clears ? "\n" + place + " = null" : "");
  };
  return fmt::format("Object {}(int me, int slot) {{\nObject x\n{}return x\n}}\n\n", method,
                     accessor_body(*this, access));
}

// With all its locals, this only just stays under the size at which the emitters split a method. A split one
// allocates two arrays for each call.
std::string player_text(const StepFormat& format) {
  const std::uint32_t locals = std::max(format.locals, kTableOperands);
  std::string text =
      "// Does what the script says from `start` on. An entry is a step, which is followed by its integers.\n"
      "Object play(int me, int start, Object r0, Object r1, Object r2, Object r3) {\n";
  for (std::uint32_t local = kTableOperands; local < locals; ++local)
    text += fmt::format("Object r{}\n", local);
  text += fmt::format(
      "Object a\nObject b\nObject c\nObject d\nint at = start\nLoop(turn, 0, {}, 1) {{\n"
      "int step = steps[script[at]]\nint operands = step / {}\n",
      format.longest, format.operations * StepFormat::kTargets * StepFormat::kArities);
  std::string cleared;
  for (std::uint32_t index = 0; index < format.most_operands; ++index) {
    const char name = static_cast<char>('a' + index);
    const auto pick = [&](std::size_t local) {
      return fmt::format("{} = r{}\nIf (stays == 0) {{ r{} = null }}", name, local, local);
    };
    text += fmt::format(
        "If (operands > 0) {{\n{0}operand = (operands - 1) % {1} / 2\n{0}stays = operands % 2\n{2}\n"
        "operands = operands / {1}\n",
        index == 0 ? "int " : "", StepFormat::kOperands, choice_text("operand", 0, locals, pick));
    cleared += fmt::format("{} = null\n", name);
  }
  for (std::uint32_t index = 0; index < format.most_operands; ++index) text += "}\n";
  const auto put = [](std::size_t target) { return fmt::format("r{} = x", target - 1); };
  return text + fmt::format(
                    "int operation = step % {0}\nIf (operation == 0) {{ return a }}\nObject x\n"
                    "If (operation < {1}) {{\nx = apply(me, operation - 1, at + 1, a, b, c, d)\n}} Else {{\n"
                    "x = play(me, operation - {1}, a, b, c, d)\n}}\n{2}"
                    "at = at + 1 + step / {3} % {4}\nint slot = step / {0} % {5}\n"
                    "If (slot > 0) {{\n{6}\nx = null\n}}\n}}\nreturn null\n}}\n\n",
                    format.operations, format.calls, cleared, format.operations * StepFormat::kTargets,
                    StepFormat::kArities, StepFormat::kTargets, choice_text("slot", 1, locals + 1, put));
}

}  // namespace heapwright::lift
