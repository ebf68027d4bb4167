// `record` and `run` as users call them.

#include <csignal>

#include "command.hpp"

namespace heapwright::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

const std::string kRecord = "heapwright record -o t.hwt ";
const std::string kBehave = " -- java -Xmx64m -jar \"$JAR\" ";
const std::string kStarted = "until stop & await grep -q ready out; ";

class Record : public CommandTest {
 protected:
  void expect_whole_trace(std::optional<int> status) {
    Census found = census();
    EXPECT_TRUE(found.ending.complete);
    EXPECT_EQ(found.ending.exit_status, status);
    EXPECT_EQ(found.made["app.Behave$Marker"], 3000);
    EXPECT_EQ(found.alive["app.Behave$Marker"], 1000);
    for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
      EXPECT_THAT(entry.path().filename().string(), Not(StartsWith(".")));
    }
  }

  /// The trace must appear while the program runs, and the program must then run to its end.
  Census stop_early(const std::string& options) {
    const Outcome outcome =
        shell(kRecord + options + kBehave + "until stop & await test -e t.hwt; touch stop; wait $!");
    EXPECT_EQ(outcome.exit.status(), 0);
    EXPECT_EQ(outcome.out, "ready\ndone\n");
    EXPECT_THAT(outcome.err, HasSubstr("recording stopped early"));
    Census found = census();
    EXPECT_TRUE(found.ending.complete);
    EXPECT_EQ(found.alive["app.Behave$Marker"], 1000);
    return found;
  }
};

TEST_P(Record, PassesOnInputOutputAndArguments) {
  const Outcome outcome = shell("printf 'a\\0b\\r\\n' | " + kRecord + kBehave + "echo '' 'x y' -- --help");
  EXPECT_EQ(outcome.out, std::string("a\0b\r\n", 5));
  EXPECT_THAT(outcome.err, StartsWith("[echo, , x y, --, --help]\nheapwright: recorded"));
  expect_whole_trace(0);
}

TEST_P(Record, PassesOnTheStatusHoweverTheProgramEnds) {
  for (const auto& [how, status] : {std::pair{"exit", 7}, {"halt", 8}, {"throw", 1}}) {
    EXPECT_EQ(shell(kRecord + kBehave + how).exit.code, status) << how;
    expect_whole_trace(status);
  }
}

TEST_P(Record, LeavesAWholeTraceAfterASignal) {
  // Ctrl-C goes to the whole process group, and `kill` to heapwright alone.
  for (const auto& [kill, status] : {std::pair{"kill -INT -- -$!", 130}, {"kill -TERM $!", 143}}) {
    EXPECT_EQ(shell("set -m; " + kRecord + kBehave + kStarted + kill + "; wait $!").exit.status(), status);
    expect_whole_trace(status);
  }
}

TEST_P(Record, KeepsWhatAKilledJvmLogged) {
  const std::string jvm = "$(basename .heapwright-*/*.events .events)";
  const Outcome outcome = shell("(await grep -q ready out; sleep 0.3; kill -KILL " + jvm + ") & exec " +
                                kRecord + kBehave + "until stop");
  EXPECT_EQ(outcome.exit.signal, SIGKILL);
  EXPECT_THAT(outcome.err, HasSubstr("the trace is incomplete"));
  Census found = census();
  EXPECT_FALSE(found.ending.complete);
  EXPECT_EQ(found.made["app.Behave$Marker"], 3000);
}

TEST_P(Record, StopsAtASize) {
  EXPECT_THAT(stop_early("--max-size 1m").ending.stop_reason, HasSubstr("size"));
  EXPECT_LE(file_size(folder_.path() / "t.hwt"), kMiB);
  EXPECT_GT(file_size(folder_.path() / "t.hwt"), kMiB / 2);
}

TEST_P(Record, StopsAfterATime) {
  EXPECT_THAT(stop_early("--no-uses --duration 2s").ending.stop_reason, HasSubstr("time"));
}

TEST_P(Record, StopsWhenIdsRunOut) {
  const Census found = stop_early("--max-objects 200000");
  EXPECT_THAT(found.ending.stop_reason, HasSubstr("object ids"));
  EXPECT_EQ(found.objects, 200'000);
}

TEST_P(Record, StartsLateFromASnapshot) {
  EXPECT_LT(stop_early("--delay 3s --duration 100ms").made["app.Behave$Marker"], 1010);
}

TEST_P(Record, TakesEveryWayToNameAProgram) {
  folder_.write("options", "-Xmx64m\n-cp \"" PROGRAMS_JAR "\"\napp.Behave return\n");
  for (const char* arguments : {"-Xmx64m -cp \"$JAR\" app.Behave return", "@options",
                                "-Xmx64m -p \"$JAR\" -m app/app.Behave return"}) {
    EXPECT_EQ(shell("rm -f t.hwt; " + kRecord + "-- java " + arguments).out, "done\n");
    expect_whole_trace(0);
  }
}

TEST_P(Record, WorksBesideAnotherAgent) {
  EXPECT_EQ(shell(kRecord + "-- java -Xmx64m -javaagent:\"$JAR\" -jar \"$JAR\" return").out,
            "other agent\ndone\n");
  expect_whole_trace(0);
}

TEST_P(Record, FindsTheJvmBelowAScript) {
  folder_.write("start", "java -Xmx64m -cp \"$JAR\" app.Story; java -Xmx64m -jar \"$JAR\" exit\n");
  EXPECT_THAT(shell(kRecord + "-- sh start").err, HasSubstr("2 JVMs were started"));
  EXPECT_THAT(shell(kRecord + "--match \"$JAR\" -- sh -c 'java -Xmx64m -jar \"$JAR\" exit; sh start'").err,
              HasSubstr("warning: 2 JVMs fit --match"));
  EXPECT_EQ(shell(kRecord + "--match exit -- sh start").exit.code, 7);
  expect_whole_trace(7);
}

TEST_P(Record, StopsCleanlyInAJvmThatOutlivesItsScript) {
  folder_.write("start", "java -Xmx64m -jar \"$JAR\" until stop &\n");
  const Outcome outcome = shell(kRecord + "--no-uses -- sh start; touch stop; await grep -q done out");
  EXPECT_THAT(outcome.err, HasSubstr("the command ended while its JVM ran on"));
  expect_whole_trace(0);
}

TEST_P(Record, NeedsNoStandardError) {
  for (const char* redirection : {"2>&-", "2> >(exit)"}) {
    EXPECT_EQ(shell("rm -f t.hwt; " + kRecord + kBehave + "exit " + redirection).exit.code, 7);
    expect_whole_trace(7);
  }
}

TEST_P(Record, KeepsWhatFitsOnAFullDisk) {
  const Outcome outcome = shell("trap '' XFSZ; ulimit -f 1500; " + kRecord + kBehave + "overflow");
  EXPECT_EQ(outcome.exit.code, 0);
  EXPECT_EQ(outcome.out, "done\n");
  EXPECT_THAT(census().ending.stop_reason, HasSubstr("writing failed"));
  EXPECT_EQ(census().made["app.Behave$Marker"], 3000);
}

TEST_P(Record, WorksUnderTheConcurrentCollectors) {
  for (const std::string collector : {"-XX:+UseZGC", "-XX:+UseShenandoahGC"}) {
    shell("set -m; " + kRecord + "-- java -Xmx64m " + collector + " -jar \"$JAR\" " + kStarted +
          "sleep 1; touch stop; wait; rm stop");
    expect_whole_trace(0);
    EXPECT_THAT(census().ending.warnings, IsEmpty());
  }
}

TEST_P(Record, ChangesNoMessageAndSatisfiesTheJvmsChecks) {
  const std::string java = "java -Xmx64m -Xverify:all -Xcheck:jni -jar \"$JAR\" null";
  const std::string plain = shell(java).out;
  EXPECT_THAT(plain, HasSubstr("Cannot assign field"));
  for (const char* detail : {"", "--no-uses", "--unmerged"}) {
    EXPECT_EQ(shell(kRecord + detail + " -- " + java).out, plain);
  }
}

TEST_P(Record, SurvivesOverflowsOfTheStack) {
  const Outcome outcome = shell(kRecord + kBehave + "overflow");
  EXPECT_EQ(outcome.out, "done\n");
  ASSERT_THAT(outcome.err, HasSubstr("heapwright: recorded"));
  expect_whole_trace(0);
  EXPECT_EQ(shell("heapwright sim t.hwt --gc mark-sweep --heap 1.5x --verify").exit.code, 0);
}

TEST_P(Record, ReportsAMethodThatHasNoRoomForHooks) {
  std::string stores;
  for (int count = 0; count < 9000; ++count) stores += "a[0] = b;";
  folder_.write("Big.java", "class Big { static void fill(Object[] a, Object b) {" + stores +
                                "} public static void main(String[] a) { fill(new Object[1], a); } }");
  const Outcome outcome = shell("javac -J-Xmx128m Big.java && " + kRecord + "-- java -Xmx64m Big");
  EXPECT_EQ(outcome.exit.code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: Big.fill could not be rewritten"));
  EXPECT_THAT(census().ending.warnings, ::testing::ElementsAre(HasSubstr("Big.fill")));
}

TEST_P(Record, SaysWhyThereIsNoTraceAndKeepsTheOldOne) {
  folder_.write("t.hwt", "earlier");
  for (const auto& [arguments, cause] : {
           std::pair{"-- java -Xmx64m -XX:+UseStringDeduplication -jar \"$JAR\" return",
                     "-XX:+UseStringDeduplication"},
           {"-- java -Xmx64m -XX:hashCode=5 -jar \"$JAR\" return", "-XX:hashCode=5 cannot be used"},
           {"--delay 60 -- java -Xmx64m -cp \"$JAR\" app.Story", "before --delay had passed"},
           {"-- true", "true started no JVM"},
           {"-- no-such-program", "no-such-program: cannot run"},
           {"", "there is no program to record"},
       }) {
    const Outcome outcome = shell(kRecord + arguments);
    EXPECT_EQ(outcome.exit.code, 2) << arguments;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_EQ(read_file(folder_.path() / "t.hwt"), "earlier");
  }
}

TEST_P(Record, RunWritesATraceAndAReport) {
  const Outcome outcome =
      shell("heapwright run -o 'new/it'\\''s \"here\"' -- env java -Xmx64m -jar \"$JAR\" exit");
  EXPECT_EQ(outcome.exit.code, 7);
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, HasSubstr("mark-sweep"));
  EXPECT_EQ(census("new/it's \"here\"/trace.hwt").alive["app.Behave$Marker"], 1000);
  EXPECT_THAT(read_file(folder_.path() / "new/it's \"here\"/report.html"), HasSubstr("app.Behave$Marker"));
}

TEST_P(Record, GivesRootsUnderWhichAMissingBarrierIsCaught) {
  for (const std::string detail : {"", "--no-uses"}) {
    ASSERT_EQ(shell(kRecord + detail +
                    " -- java -Xmx128m -m jdk.compiler/com.sun.tools.javac.Main -d . \"" SOURCE_FOLDER
                    "/tests/jvm/programs/app/Behave.java\"")
                  .exit.code,
              0);
    const std::string sim = "heapwright sim t.hwt --heap 3x --verify --gc ";
    EXPECT_EQ(shell(sim + "semispace").exit.code, 0);
    EXPECT_EQ(shell(sim + "generational").exit.code, 0);
    EXPECT_EQ(shell(sim + "generational --barrier none").exit.code, 1);
  }
}

ON_EACH_JDK(Record);

}  // namespace
}  // namespace heapwright::testing
