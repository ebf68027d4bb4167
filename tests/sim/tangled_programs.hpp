#pragma once

#include <fmt/format.h>

#include <string>

#include "heapwright/base/random.hpp"

namespace heapwright::testing {

/// Makes up small MOP programs that are dense in aliases, and whose threads race, which `mop random` never
/// writes. No reference in them is ever null, so they cannot fault.
class Tangler {
 public:
  /// `size` is how many methods there are, and how deep their blocks nest.
  Tangler(std::uint64_t seed, int size) : random_(seed), size_(size) {}

  std::string program() {
    std::string text = R"(
class Leaf {} class Box { Leaf d; Leaf e } class Node { Node a; Node b; Box x; Box y }
class S { static Node n; static Box box; static Node[] all }
Box box() { m = NewInstance(Box); m.d = NewInstance(Leaf); m.e = NewInstance(Leaf); return m }
Node node(Node a, Node b, Box x) { m = NewInstance(Node); m.a = a; m.b = b; m.x = x; m.y = box(); return m }
Node first() { m = NewInstance(Node); m.a = m; m.b = m; m.x = box(); m.y = box(); return m }
)";
    for (int method = 0; method < size_; ++method) {
      text += fmt::format("Node f{}(int k, Node p, Node q, Box r) {{\n", method) + block(size_);
      text += "return " + node(1) + "\n}\n";
    }
    text += R"(void main() {
int k = 2; p = first(); q = node(p, first(), box()); r = box(); S.n = first(); S.box = box()
S.all = NewArray(Node, 2, 1); S.all[0] = first(); S.all[1] = q
)";
    for (int part = 0; part <= size_; ++part) text += block(size_) + "NewInstance(Leaf)\n";
    return text + "}\n";
  }

 private:
  template <typename... Texts>
  std::string any(Texts... texts) {
    return std::array<std::string, sizeof...(texts)>{texts...}[random_.below(sizeof...(texts))];
  }

  std::string node_place() {
    std::string path = any("p", "p", "p", "q", "q", "q", "S.n", any("S.all[0]", "S.all[1]", "S.all[k % 2]"));
    while (random_.percent(45)) path += any(".a", ".b");
    return path;
  }
  std::string box_place() {
    if (random_.percent(50)) return any("r", "r", "S.box");
    const std::string holder = node_place();
    return holder + any(".x", ".y");
  }
  std::string leaf_place() {
    const std::string holder = box_place();
    return holder + any(".d", ".e");
  }
  std::string box() { return random_.percent(40) ? "box()" : box_place(); }
  std::string arguments(int depth) {
    std::string text = node(depth) + ", ";
    text += node(depth) + ", ";
    return text + box() + ')';
  }
  std::string node(int depth) {
    return depth > 0 && random_.percent(30) ? "node(" + arguments(depth - 1) : node_place();
  }

  std::string statement(int depth) {
    const auto assign = [](const std::array<std::string, 2>& sides) { return sides[0] + " = " + sides[1]; };
    switch (random_.below(depth > 0 ? 16 : 13)) {
      case 0:
      case 1:
      case 2: return assign({node_place(), node(1)});
      case 3: return assign({box_place(), box()});
      case 4: return assign({leaf_place(), "NewInstance(Leaf)"});
      case 5: return "use " + node_place();
      case 6: return "use " + box_place();
      case 7: return "use " + leaf_place();
      case 8: return any("copy(S.all, 0, S.all, 1, 1)", "join", "NewInstance(Leaf)");
      case 9:
      case 10:
      case 11: {
        std::string text = "If (k > 0) { " + any("", "p = ", "q = ", "q.a = ", "spawn ");
        text += fmt::format("f{}(k - 1, ", random_.below(size_));
        return text + arguments(0) + " }";
      }
      case 12: return "NewInstance(Leaf)";
      case 13: return fmt::format("Loop(i{}, 0, k, 1) {{\n{}}}", depth, block(depth - 1));
      default: {
        std::string text = fmt::format("If (rand(k + {}, 2) == 0) {{\n", random_.below(9));
        text += block(depth - 1) + "} Else {\n";
        return text + block(0) + '}';
      }
    }
  }

  std::string block(int depth) {
    std::string text;
    for (std::uint32_t left = 1 + random_.below(2 + 2 * depth); left > 0; --left)
      text += statement(depth) + '\n';
    return text;
  }

  Random random_;
  int size_;
};

}  // namespace heapwright::testing
