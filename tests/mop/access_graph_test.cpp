// Each expected graph and rewriting is worked out on paper.

#include "heapwright/mop/liveness/access_graph.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "heapwright/mop/liveness/annotations.hpp"
#include "heapwright/mop/liveness/nullify.hpp"
#include "heapwright/mop/parser.hpp"

namespace heapwright::mop::liveness {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Program with_nodes(const std::string& methods) {
  return parse("class N { N left; N right; N a; N b; N e; static N s }\n" + methods, "p.mop");
}

/// The live paths before the statement that is marked `@here`.
std::string paths_here(const std::string& methods, std::uint64_t effort = Analysis::kUsualEffort) {
  const Program program = with_nodes(methods);
  const Analysis analysis(program, Parameters::kFixed, effort);
  std::vector<std::string> paths;
  for (const AccessGraph& graph : graphs_at(analysis, program.line_of(program.text.find("@here"))).graphs) {
    for (const std::string& path : expressions_of(graph).value_or(std::vector<std::string>{"?"}))
      paths.push_back(path);
  }
  return fmt::to_string(fmt::join(paths, " "));
}

/// The same in a method with two distinct objects and an unknown integer.
std::string paths_before(const std::string& body, const std::string& others = "") {
  return paths_here(
      "void main() { f(NewInstance(N), NewInstance(N), 3) }\nvoid f(N x, N y, int k) {\n@here " + body +
      "\n}\n" + others);
}

TEST(AccessGraphs, AreThoseOfThePaper) {
  EXPECT_EQ(paths_before("n = x.left; Loop(i, 0, k, 1) { n = n.left } use n.right"), "x.left+.right");
  EXPECT_EQ(paths_before("use x.a.a.b; n = y.e; Loop(i, 0, k, 1) { n = n.a } use n"), "x.a.a.b y.e.a*");
}

TEST(AccessGraphs, EndWhereAValueIsReplacedOrNotTouched) {
  EXPECT_EQ(paths_before("x = y.a; use x"), "y.a");
  EXPECT_EQ(paths_before("n = x.a.b"), "x.a");
  EXPECT_EQ(paths_before("x.a = y; use x.a.b; use x.e"), "x.e y.b");
  EXPECT_EQ(paths_before("If (k > 0) { x.a = y } use x.a.b"), "x.a.b y.b");
  EXPECT_EQ(paths_before("If (1 > 2) { use x.a } Else { use y.b }"), "y.b");
}

TEST(AccessGraphs, FollowAliasesAndStatics) {
  EXPECT_EQ(paths_before("n = x; x.a = y; use n.a.b"), "x.a.b y.b");
  EXPECT_EQ(paths_before("N.s = x.a; g()", "void g() { use N.s.b }"), "x.a.b N.s.b");
}

TEST(AccessGraphs, FollowCallsAndRecursion) {
  EXPECT_EQ(paths_before("use g(x).a; use g(y).b", "N g(N n) { return n.e }"), "x.e.a y.e.b");
  EXPECT_EQ(
      paths_before("g(x, k)", "void g(N n, int k) { If (k > 0) { g(n.left, k - 1) } Else { use n.right } }"),
      "x.left*.right");
}

TEST(AccessGraphs, FollowElementsAndCopies) {
  EXPECT_EQ(paths_before("v = NewArray(N, 2, 1); v[0] = x; v[1] = y; use v[1].a"), "y.a");
  EXPECT_EQ(
      paths_before("v = NewArray(N, 9, 1); v[0] = x; w = NewArray(N, 9, 1); copy(v, 0, w, 0, 1); use w[k].b"),
      "x.b");
}

TEST(AccessGraphs, HaveWhatAnotherThreadMayReadUntilItIsJoined) {
  const std::string start = "void g() { use N.s.a }\nvoid main() { N.s = NewInstance(N); spawn g()\n";
  EXPECT_EQ(paths_here(start + "@here join }"), "N.s.a");
  EXPECT_EQ(paths_here(start + "join\n@here work(1) }"), "");
}

TEST(AccessGraphs, FallBackToEverythingAndSayWhere) {
  const std::string text = "void main() { x = NewInstance(N)\n@here use x.a }";
  EXPECT_EQ(paths_here(text, 1), "x.**");
  EXPECT_THAT(Analysis(with_nodes(text), Parameters::kFixed, 1).warnings(),
              ElementsAre(HasSubstr("p.mop:2:")));
}

TEST(Nullify, ClearsFieldsStaticsAndLocalsAfterTheirLastRead) {
  const Nullified found = nullify(with_nodes(R"(void main() {
    x = NewInstance(N); x.a = NewInstance(N); y = NewInstance(N); N.s = NewInstance(N)
    use x.a; use N.s; use y
    z = NewInstance(N); use x })"));
  EXPECT_THAT(found.text,
              HasSubstr("use x.a\n  x.a = null\n  use N.s\n  N.s = null\n  use y\n  y = null\n  z ="));
  EXPECT_EQ(found.links + found.locals, 3);
  EXPECT_EQ(nullify(parse(found.text, "q.mop")).text, found.text);
}

TEST(Nullify, KeepsWhatAnAliasOrAnotherValueOfAParamWouldRead) {
  const std::string start =
      "param p = 0\nvoid main() { x = NewInstance(N); x.a = NewInstance(N); N.s = x; use x.a\n";
  for (const char* rest : {"NewInstance(N); use N.s.a }", "NewInstance(N); If (p > 0) { use x.a } }"})
    EXPECT_THAT(nullify(with_nodes(start + rest)).text, Not(HasSubstr("a = null")));
}

TEST(LivenessMarks, CoverStatementsMethodsAndClasses) {
  const Program program = with_nodes(R"(@liveness class M {}
    @liveness void g() { NewInstance(N) }
    void main() { NewInstance(N); NewInstance(M); @liveness Loop(i, 0, 1, 1) { NewInstance(N) } })");
  EXPECT_THAT(annotated_allocations(program), ElementsAre(true, false, true, true));
  const std::vector chosen{false, true, false, false};
  EXPECT_EQ(annotated_allocations(parse(annotate_allocations(program, chosen), "q.mop")), chosen);
}

}  // namespace
}  // namespace heapwright::mop::liveness
