#include <gmock/gmock.h>

#include <map>

#include "heapwright/base/random.hpp"
#include "heapwright/hotspot/advice.hpp"
#include "sim/script.hpp"
#include "support/errors.hpp"

namespace heapwright::hotspot {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::Script;
using Words = std::vector<std::string>;

constexpr Platform kPlatform{.jdk = 17, .processors = 2, .memory = 8 * kGiB};
/// Eden has 8 MB, each survivor space 1 MB, and the old generation 10 MB.
const Words kSmallSerial{"-XX:+UseSerialGC", "-Xms20m", "-Xmx20m", "-Xmn10m"};

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

struct Program : Script {
  heap::Summary summary;

  void keep(Bytes total) {
    for (Bytes bytes = 0; bytes < total; bytes += kKiB) hold(make(kKiB));
  }
  void churn(Bytes total) { litter(static_cast<int>(total / kKiB), kKiB); }

  Forecaster forecaster(const Forecaster::Basis& basis = {kPlatform}) {
    if (!trace.header.has(trace::kHasLifetimes)) add_deaths();
    summary = heap::summarize(opener());
    return {opener(), summary, basis};
  }
  Prediction under(const Words& flags, const Forecaster::Basis& basis = {kPlatform}) {
    Forecaster own = forecaster(basis);
    return own.predict(own.configure(flags));
  }
};

std::string kinds(const Prediction& prediction) {
  std::string letters;
  for (const Collection& collection : prediction.collections) letters += "ymF"[raw(collection.kind)];
  return letters;
}

TEST(Serial, CollectsEachTimeEdenIsFull) {
  Program program;
  program.churn(36 * kMiB);
  const Prediction prediction = program.under(kSmallSerial);
  EXPECT_EQ(kinds(prediction), "yyyy");
  EXPECT_EQ(prediction.promoted, 0);
}

TEST(Serial, TenuresAtTheThresholdOrWhenSurvivorsFillHalfTheirSpace) {
  for (const auto& [kept, threshold, promoted] :
       {std::tuple{400, 15, 0}, {400, 3, 400}, {400, 4, 0}, {600, 15, 600}}) {
    Program program;
    program.keep(kept * kKiB);
    program.churn(36 * kMiB);
    const Prediction prediction =
        program.under(kSmallSerial + Words{"-XX:MaxTenuringThreshold=" + std::to_string(threshold)});
    EXPECT_EQ(prediction.promoted, promoted * kKiB) << kept << " KB, threshold " << threshold;
  }
}

TEST(Serial, PromotesWhatOverflowsTheSurvivorSpace) {
  Program program;
  program.keep(3 * kMiB);
  program.churn(6 * kMiB);
  EXPECT_EQ(program.under(kSmallSerial).promoted, 2 * kMiB);
}

TEST(Serial, LogsAnAbandonedYoungCollectionOnlyOnJdk17) {
  // The first promotes 7 MB of the 10, so a second that is as large cannot be trusted to fit.
  Program program;
  program.keep(8 * kMiB);
  program.churn(9 * kMiB);
  EXPECT_EQ(kinds(program.under(kSmallSerial)), "yyF");
  EXPECT_EQ(kinds(program.under(kSmallSerial, {{.jdk = 25, .processors = 2, .memory = kGiB}})), "yF");
}

TEST(Serial, RunsOutWhenOnlyOneSurvivorSpaceIsLeft) {
  for (const auto& [kept, outcome] : {std::pair{18'900, Outcome::kOk}, {19'500, Outcome::kOutOfMemory}}) {
    Program program;
    program.keep(kept * kKiB);
    EXPECT_EQ(program.under(kSmallSerial).outcome, outcome) << kept;
  }
}

TEST(Serial, AnObjectMustFitInOneGeneration) {
  Program program;
  program.make(11 * kMiB);
  EXPECT_EQ(program.under(kSmallSerial).outcome, Outcome::kOutOfMemory);
  EXPECT_EQ(program.under(kSmallSerial + Words{"-Xmn4m"}).outcome, Outcome::kOk);
}

TEST(Serial, ADeadQueueNodeInTheOldGenerationKeepsAllLaterOnes) {
  for (const bool linked : {true, false}) {
    Program program;
    ObjectId tail = program.hold(program.make(kKiB, 1));
    program.churn(20 * kMiB);  // Two collections, which promote the first node.
    for (int node = 0; node < 2048; ++node) {
      const ObjectId next = program.hold(program.make(kKiB, 1));
      if (linked) program.link(tail, 0, next);
      program.drop(std::exchange(tail, next));
      program.churn(15 * kKiB);
    }
    program.churn(20 * kMiB);
    const Prediction prediction = program.under(kSmallSerial + Words{"-XX:MaxTenuringThreshold=1"});
    EXPECT_NEAR(prediction.promoted, linked ? 2 * kMiB : 0, 64 * kKiB) << linked;
  }
}

TEST(Models, CollectWhenTheProgramAsksUnlessThatIsDisabled) {
  Program program;
  program.churn(kMiB);
  program.trace.events.push_back({.op = trace::Op::kCollection});
  program.churn(kMiB);
  EXPECT_EQ(kinds(program.under(kSmallSerial)), "F");
  EXPECT_EQ(kinds(program.under({"-XX:+UseParallelGC", "-Xmx64m"})), "yF");
  EXPECT_EQ(kinds(program.under({"-Xmx64m", "-Xmn8m", "-XX:+ExplicitGCInvokesConcurrent"})), "y");
  EXPECT_EQ(kinds(program.under(kSmallSerial + Words{"-XX:+DisableExplicitGC"})), "");
}

TEST(G1, AHumongousObjectTakesWholeRegions) {
  // Two of the 32 regions hold the archive, and each array takes two more.
  for (const auto& [arrays, outcome] : {std::pair{15, Outcome::kOk}, {16, Outcome::kOutOfMemory}}) {
    Program program;
    for (int i = 0; i < arrays; ++i) program.hold(program.make(kMiB + 16));
    const Prediction prediction = program.under({"-XX:+UseG1GC", "-Xmx32m"});
    EXPECT_EQ(prediction.outcome, outcome) << arrays;
    EXPECT_EQ(prediction.humongous_objects, 15);
    EXPECT_EQ(program.under({"-XX:+UseG1GC", "-Xmx40m", "-XX:G1HeapRegionSize=4m"}).humongous_objects, 0);
  }
}

TEST(Workload, SamplesGiveTheLiveSizeOfManyMoreObjects) {
  Program program;
  Random random(5);
  std::vector<std::pair<ObjectId, Bytes>> cache(40'000);
  std::map<Bytes, Bytes> live_at;
  Bytes clock = 0;
  Bytes live = 0;
  for (int step = 1; step <= 400'000; ++step) {
    auto& [object, size] = cache[random.below(cache.size())];
    if (size > 0) program.drop(object);
    live -= size;
    size = 16 + 8 * random.below(20);
    object = program.hold(program.make(size));
    clock += size;
    live += size;
    if (step % 50'000 == 0) live_at[clock] = live;
  }
  Forecaster forecaster = program.forecaster();
  const Workload& workload = forecaster.workload(forecaster.configure({}));
  EXPECT_LT(workload.samples.size(), 400'000);
  for (const auto& [when, expected] : live_at) {
    Bytes sampled = 0;
    for (const Sample& sample : workload.samples)
      sampled += sample.birth <= when && when < sample.death ? sample.bytes : 0;
    EXPECT_NEAR(sampled, expected, expected * 0.01);
  }
}

TEST(Workload, APlainRunThatAllocatesLessCollectsLessAndKeepsAsMuch) {
  Program program;
  program.keep(600 * kKiB);
  program.churn(70 * kMiB);
  const Prediction prediction =
      program.under(kSmallSerial, {kPlatform, default_costs(), {.allocated = 36 * kMiB}});
  EXPECT_EQ(kinds(prediction), "yyyy");
  EXPECT_EQ(prediction.promoted, 600 * kKiB);
}

/// Whatever the flags, a model ends, stays within its heap, and finishes only if what is alive fits.
TEST(Models, StayWithinTheHeapOnRandomPrograms) {
  Random random(11);
  for (int round = 0; round < 6; ++round) {
    Program program;
    std::vector<ObjectId> held(1 + random.below(600));
    for (int step = 0; step < 4000; ++step) {
      ObjectId& place = held[random.skewed_below(held.size())];
      const ObjectId object = program.hold(program.make(
          random.below(150) == 0 ? 8 * random.below(300'000) + 24 : 24 + 8 * random.below(4000), 1));
      if (place != ObjectId::kNull && random.percent(5)) program.link(place, 0, object);
      if (place != ObjectId::kNull) program.drop(place);
      place = object;
    }
    for (const unsigned jdk : {17, 21, 25}) {
      Forecaster forecaster = program.forecaster({{.jdk = jdk, .processors = 4, .memory = kGiB}});
      for (int trial = 0; trial < 60; ++trial) {
        const unsigned heap = 2 + random.below(80);
        Words flags{std::string(kCollectors[trial % 3].flag), "-Xmx" + std::to_string(heap) + "m",
                    "-Xms" + std::to_string(1 + random.below(heap)) + "m",
                    "-XX:SurvivorRatio=" + std::to_string(1 + random.below(12)),
                    "-XX:MaxTenuringThreshold=" + std::to_string(random.below(17))};
        if (random.percent(50)) flags.push_back("-Xmn" + std::to_string(1 + random.below(heap)) + "m");
        SCOPED_TRACE(::testing::PrintToString(flags) + " on " + std::to_string(jdk));
        const Config config = forecaster.configure(flags);
        const Prediction prediction = forecaster.predict(config);
        EXPECT_NE(prediction.outcome, Outcome::kGaveUp);
        EXPECT_TRUE(prediction.outcome != Outcome::kOk || program.summary.peak.live_bytes <= config.max_heap);
        for (const Collection& collection : prediction.collections) {
          ASSERT_LE(std::max(collection.after, collection.capacity), config.max_heap);
        }
      }
    }
  }
}

TEST(Advice, TheMinimumIsWhereTheLiveSizeFits) {
  Program program;
  program.keep(28 * kMiB);
  program.churn(8 * kMiB);
  Platform platform = kPlatform;
  platform.non_heap = 40 * kMiB;
  Forecaster forecaster = program.forecaster({platform, default_costs(), {.mutator_ms = 10'000}});
  const Advice advice = advise(forecaster, {});
  // Serial has all but a survivor space, which is a thirtieth. G1 also needs two regions for the archive, and
  // one for eden.
  EXPECT_EQ(advice.collectors[0].min_heap, 30 * kMiB);
  EXPECT_EQ(advice.collectors[2].min_heap, 32 * kMiB);
  for (const CollectorAdvice& own : advice.collectors) {
    EXPECT_GE(own.config.max_heap, own.min_heap * 5 / 4);
    EXPECT_GT(own.container, own.config.max_heap + 40 * kMiB);
  }

  const Advice roomy = advise(forecaster, {.memory = 100 * kMiB});
  EXPECT_TRUE(roomy.collectors[roomy.best].meets_goals());
  EXPECT_LE(roomy.collectors[roomy.best].container, 100 * kMiB);
  const Advice tight = advise(forecaster, {.memory = 70 * kMiB});
  EXPECT_FALSE(tight.collectors[tight.best].within_memory);
  EXPECT_GT(tight.collectors[tight.best].config.max_heap, 30 * kMiB);
}

TEST(Flags, TheLastWinsAndTheRestAreNamed) {
  const Config config =
      configure(Words{"java", "-Xmx1g", "-cp", "a b", "-XX:+UseSerialGC -Xmx64M", "-XX:G1ReservePercent=5",
                      "-XX:+UseStringDeduplication", "Main", "-Xmx2g"},
                kPlatform);
  EXPECT_EQ(config.max_heap, 64 * kMiB);
  EXPECT_EQ(config.collector, Collector::kSerial);
  EXPECT_THAT(config.unmodelled, ElementsAre("-cp", "a b", "-XX:G1ReservePercent=5",
                                             "-XX:+UseStringDeduplication", "Main", "-Xmx2g"));
}

TEST(Flags, ALineMayComeAsOneWord) {
  EXPECT_EQ(configure(Words{"java -Xmx64m -jar app.jar"}, kPlatform).max_heap, 64 * kMiB);
  EXPECT_EQ(configure(Words{"-Xmx64m -cp lib.jar -XX:+UseSerialGC"}, kPlatform).collector,
            Collector::kSerial);
}

TEST(Flags, WhatTheJvmWouldRefuseIsRefused) {
  for (const auto& [flags, cause] : std::vector<std::pair<Words, std::string>>{
           {{"-Xmxlots"}, "-Xmxlots"},
           {{"-xmx64m"}, "letter case"},
           {{"-XX:+useSerialGC"}, "UseSerialGC"},
           {{"-XX:UseSerialGC"}, "-XX:+UseSerialGC"},
           {{"-Xms2g", "-Xmx1g"}, "larger than the maximum"},
           {{"-XX:+UseSerialGC", "-XX:+UseG1GC"}, "only one collector"},
           {{"-XX:+UseZGC"}, "advise"},
           {{"-XX:MaxRAMPercentage=62,5"}, "with a point"},
           {{"-XX:MaxTenuringThreshold=17"}, "MaxTenuringThreshold=17"},
           {{"-XX:+UseCompactObjectHeaders"}, "JDK 17"},
           {{"@options"}, "argument files"}}) {
    const Words& words = flags;
    EXPECT_THAT(testing::error_of([&] { configure(words, kPlatform); }), HasSubstr(cause));
  }
}

}  // namespace
}  // namespace heapwright::hotspot
