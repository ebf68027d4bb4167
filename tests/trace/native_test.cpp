#include <gmock/gmock.h>

#include "heapwright/base/random.hpp"
#include "heapwright/heap/lifetimes.hpp"
#include "heapwright/trace/generator/generator.hpp"
#include "heapwright/trace/memory.hpp"
#include "heapwright/trace/native/columns.hpp"
#include "heapwright/trace/native/compression.hpp"
#include "heapwright/trace/native/framing.hpp"
#include "heapwright/trace/native/reader.hpp"
#include "heapwright/trace/native/spool.hpp"
#include "support/errors.hpp"

namespace heapwright::trace::native {
namespace {

using ::testing::ContainsRegex;
using testing::error_of;
using ::testing::HasSubstr;

MemoryTrace generated(std::uint64_t events) {
  return MemoryTrace::read(*heap::add_lifetimes(generate({.events = events})));
}

/// With every op, and every member of the metadata set.
MemoryTrace varied() {
  MemoryTrace trace = generated(300);
  trace.header = {kHasLifetimes | kHasCalls, 4096, {12, 4, 8}, {{"command", "java größe"}, {"empty", ""}}};
  trace.ending = {false, "it was killed", 3, {"One.", "Two."}, -9};
  Catalog& catalog = trace.catalog;
  const ClassId type = catalog.classes.add({"a.B$C",
                                            ClassKind::kInstance,
                                            ClassId{2},
                                            24,
                                            0,
                                            {{"referent", "a.B", ClassId{2}, 12, Strength::kPhantom}},
                                            {{"count", "int", ClassId{2}, 16}},
                                            true});
  const FrameId frame = catalog.frames.add({"a.B.run", "B.java", 7, true, FrameId{1}});
  const SiteId site = catalog.sites.add({type, frame, FrameId{1}});
  const ThreadId thread = catalog.threads.add({"", true});
  const ObjectId first{1};
  const ObjectId last{
      1 + static_cast<std::uint64_t>(std::ranges::count(trace.events, Op::kAllocate, &Event::op))};
  trace.events.insert(
      trace.events.end(),
      {
          Event::allocate(thread, last, site, kMaxObjectSize, kMaxLength),
          Event::store(ThreadId::kNone, last, kMaxLength - 1, first, kNotAUse | kVolatile | kClearing),
          Event::copy(thread, first, 3, last, kMaxLength - 2, 2),
          Event::root_add(thread, last, RootKind::kInferred),
          Event::root_drop(thread, first, RootKind::kJni),
          Event::load(thread, last, 70000),
          Event::static_load(thread, StaticId{2}),
          Event::use(thread, first),
          {Op::kRead, kVolatile, thread, ObjectId::kNull, 0, 16, raw(type), 4},
          {Op::kWrite, 0, thread, last, 0, UINT32_MAX, 0, 8},
          {.op = Op::kThreadJoin, .thread = thread, .index = 2},
          {.op = Op::kCall, .thread = thread, .index = raw(frame)},
          {.op = Op::kBind, .thread = thread, .object = last, .slot = 5},
          {.op = Op::kReturn, .thread = thread, .object = first},
          {.op = Op::kRequestBegin, .thread = thread, .index = raw(frame)},
          {.op = Op::kRequestEnd, .thread = thread},
          {.op = Op::kTime, .value = UINT64_MAX},
          {.op = Op::kCollection, .flags = raw(CollectionCause::kVm)},
          {.op = Op::kThreadEnd, .thread = thread},
      });
  return trace;
}

std::string bytes_of(const MemoryTrace& trace) {
  std::string bytes;
  write(*trace.open(), [&](std::string_view more) { bytes += more; });
  return bytes;
}

std::unique_ptr<Source> open_bytes(std::string_view bytes, Parts parts = kEverything) {
  File file = File::scratch(std::filesystem::temp_directory_path());
  file.write_at(0, bytes);
  return open(std::move(file), parts);
}

MemoryTrace read_bytes(std::string_view bytes) { return MemoryTrace::read(*open_bytes(bytes)); }

std::string error_in(std::string_view bytes) {
  return error_of([&] { read_bytes(bytes); });
}

struct Piece {
  ChunkKind kind;
  std::string payload;
};

std::vector<Piece> split(std::string_view bytes) {
  File file = File::scratch(std::filesystem::temp_directory_path());
  file.write_at(0, bytes);
  ChunkReader reader(std::move(file));
  std::vector<Piece> pieces;
  while (const auto chunk = reader.next()) pieces.push_back({chunk->kind, std::string(chunk->payload)});
  return pieces;
}

std::string join(std::span<const Piece> pieces) {
  std::string bytes = preamble();
  for (const auto& [kind, payload] : pieces) bytes += frame(kind, payload);
  return bytes;
}

TEST(Native, RoundTripsEverything) {
  for (const MemoryTrace& trace : {MemoryTrace{}, varied(), generated(100000)}) {
    const MemoryTrace back = read_bytes(bytes_of(trace));
    EXPECT_EQ(back.header, trace.header);
    EXPECT_EQ(back.catalog, trace.catalog);
    EXPECT_EQ(back.ending, trace.ending);
    EXPECT_TRUE(back.events == trace.events);
  }
}

TEST(Native, DeliversThePartsAskedForAndCountsAndLocatesAmongAll) {
  const MemoryTrace trace = generated(9000);
  const std::string bytes = bytes_of(trace);
  for (unsigned bits = 0; bits <= kEverything; bits += 2) {
    const auto parts = static_cast<Parts>(bits);
    const auto events_and_places = [](Source& source) {
      std::pair<std::vector<Event>, std::vector<std::string>> seen;
      for_each_event(source, no_progress, [&](const Event& event) {
        seen.first.push_back(event);
        if (seen.first.size() % 97 != 0) return;
        const std::string place = source.locate(event);
        seen.second.push_back(place.substr(place.rfind("event")));
      });
      return seen;
    };
    const auto source = open_bytes(bytes, parts);
    const auto [events, places] = events_and_places(*source);
    const auto [expected_events, expected_places] = events_and_places(*trace.open(parts));
    EXPECT_TRUE(events == expected_events) << "parts " << bits;
    EXPECT_EQ(places, expected_places);
    EXPECT_EQ(source->event_count(), 9000);
  }
}

TEST(Native, TheCatalogMayGrowWhileEventsAreWritten) {
  MemoryTrace trace;
  std::string bytes;
  Writer writer([&](std::string_view more) { bytes += more; }, trace.header, trace.catalog);
  for (std::uint64_t object = 1; object <= 15000; ++object) {
    const SiteId site = trace.catalog.sites.add({trace.catalog.classes.add({std::string(200, 'c')})});
    writer.append(trace.events.emplace_back(Event::allocate({}, ObjectId{object}, site, object, 0)));
  }
  writer.finish({});
  const MemoryTrace back = read_bytes(bytes);
  EXPECT_TRUE(back.catalog == trace.catalog);
  EXPECT_TRUE(back.events == trace.events);
}

TEST(Native, AFileCutAtAnyByteOpensToItsLastWholeChunk) {
  MemoryTrace trace;  // Regular enough for three chunks to be a few hundred bytes.
  for (std::uint64_t id = 1; id <= 13000; ++id)
    trace.events.push_back(Event::allocate({}, ObjectId{id}, {}, 16, 0));
  const std::string bytes = bytes_of(trace);
  const std::vector<Piece> pieces = split(bytes);
  ASSERT_GE(std::ranges::count(pieces, ChunkKind::kEvents, &Piece::kind), 3);

  std::size_t size = 1;
  for (; size < join({pieces.data(), 1}).size(); ++size) {
    ASSERT_THAT(error_in(bytes.substr(0, size)), HasSubstr("cut short before the end of its header"));
  }
  for (std::size_t whole = 1; whole < pieces.size(); ++whole) {
    const Piece& cut = pieces[whole];
    const std::size_t events = cut.kind == ChunkKind::kEnding
                                   ? trace.events.size()
                                   : message::decode<EventsPayload>(cut.payload).events_before;
    for (; size < join({pieces.data(), whole + 1}).size(); ++size) {
      const MemoryTrace back = read_bytes(bytes.substr(0, size));
      ASSERT_TRUE(std::ranges::equal(back.events, std::span(trace.events).first(events))) << size;
      ASSERT_EQ(back.ending, (Ending{false, "the file is cut short"}));
    }
  }
  EXPECT_EQ(size, bytes.size());
}

TEST(Native, AChangeToAnyByteIsReportedWithItsPlace) {
  const std::string bytes = bytes_of(varied());
  for (std::size_t position = preamble().size(); position < bytes.size(); ++position) {
    std::string damaged = bytes;
    damaged[position] = static_cast<char>(damaged[position] ^ 1 << position % 8);
    ASSERT_THAT(error_in(damaged), ContainsRegex("chunk [1-4] at byte [0-9]+ is damaged")) << position;
  }
}

TEST(Native, RefusesOtherFilesAndNewerVersions) {
  EXPECT_THAT(error_in(""), HasSubstr("the file is empty"));
  EXPECT_THAT(error_in("a T1 O1 S16 N0\n"), HasSubstr("not a heapwright trace"));
  std::string bytes = bytes_of({});
  bytes[kMagic.size()] = 77;
  EXPECT_THAT(error_in(bytes), HasSubstr("format version 77, and this heapwright reads up to version"));
}

TEST(Native, NoticesAChunkThatIsMissingOrRepeated) {
  const std::vector<Piece> pieces = split(bytes_of(generated(12000)));
  for (std::ptrdiff_t index = 0; index < std::ssize(pieces); ++index) {
    std::vector<Piece> changed = pieces;
    changed.erase(changed.begin() + index);
    if (pieces[index].kind != ChunkKind::kEnding) {
      EXPECT_THAT(error_in(join(changed)), HasSubstr("is damaged"));
    }
    changed.insert(changed.begin() + index, 2, pieces[index]);
    if (pieces[index].kind != ChunkKind::kDefinitions) {
      EXPECT_THAT(error_in(join(changed)), HasSubstr("is damaged"));
    }
  }
}

TEST(Native, SkipsChunksAndColumnsOfALaterRelease) {
  const MemoryTrace trace = varied();
  std::vector<Piece> pieces = split(bytes_of(trace));
  std::string& payload = std::ranges::find(pieces, ChunkKind::kEvents, &Piece::kind)->payload;
  auto chunk = message::decode<EventsPayload>(payload);
  chunk.columns.push_back({200, "new"});
  payload = message::encode(chunk);
  pieces.insert(pieces.begin() + 1, {ChunkKind{99}, "new"});
  EXPECT_TRUE(read_bytes(join(pieces)).events == trace.events);
}

void mutate(std::string& bytes, Random& random) {
  if (bytes.empty()) return;
  const std::size_t position = random.below(bytes.size());
  switch (random.below(4)) {
    case 0: bytes.erase(position, 1 + random.below(4)); break;
    case 1: bytes.insert(position, 1 + random.below(12), '\xff'); break;
    default: bytes[position] = static_cast<char>(random.next());
  }
}

std::string mutate_inside(std::string_view compressed, Random& random) {
  std::string bytes;
  decompress(compressed, kMaxChunkBytes, bytes);
  mutate(bytes, random);
  return compress(bytes);
}

/// The damage is under the checksums and the compression, where only the decoders' own checks can find it.
TEST(Native, MutatedPayloadsAreRefusedOrKeepTheSourcesPromises) {
  const std::vector<Piece> pieces = split(bytes_of(varied()));
  Random random(1);
  int refused = 0;
  constexpr int kRounds = 2000;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<Piece> changed = pieces;
    auto& [kind, payload] = changed[random.percent(60) ? 2 : random.below(changed.size())];
    if (kind == ChunkKind::kEvents && random.percent(90)) {
      auto chunk = message::decode<EventsPayload>(payload);
      std::string_view& column = chunk.columns[random.below(chunk.columns.size())].compressed;
      const std::string mutated = mutate_inside(column, random);
      column = mutated;
      payload = message::encode(chunk);
    } else if (kind == ChunkKind::kDefinitions) {
      payload = mutate_inside(payload, random);
    } else {
      mutate(payload, random);
    }
    try {
      const MemoryTrace back = read_bytes(join(changed));
      std::uint64_t objects = 0;
      for (const Event& event : back.events) {
        if (event.op == Op::kAllocate) {
          ASSERT_EQ(raw(event.object), ++objects);
          ASSERT_TRUE(back.catalog.sites.contains(event.site()));
          ASSERT_TRUE(back.catalog.classes.contains(back.catalog.sites[event.site()].type));
        }
        ASSERT_LE(raw(event.object), objects);
        ASSERT_TRUE(event.op != Op::kStore || event.value <= objects);
        ASSERT_TRUE(back.catalog.threads.contains(event.thread));
      }
    } catch (const Error& error) {
      ASSERT_THAT(error.what(), HasSubstr("is damaged"));
      ++refused;
    }
  }
  EXPECT_GT(refused, kRounds / 2);
  EXPECT_LT(refused, kRounds);
}

TEST(Native, AFailedWriteReachesTheCaller) {
  std::size_t room = 5000;
  const auto filling_up = [&](std::string_view bytes) {
    if (bytes.size() > room) fail("the disk is full");
    room -= bytes.size();
  };
  EXPECT_EQ(error_of([&] { write(*generate({.events = 50000}), filling_up); }), "the disk is full");
}

}  // namespace
}  // namespace heapwright::trace::native
