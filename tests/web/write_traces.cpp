// Usage: write_traces FOLDER
// Writes the traces whose reports page.test.js opens.
#include <filesystem>
#include <string>

#include "heapwright/base/file.hpp"
#include "heapwright/trace/memory.hpp"
#include "heapwright/trace/native/writer.hpp"

namespace heapwright {
namespace {

using trace::Event;
using trace::MemoryTrace;

/// Main keeps 4,096 orders of 256 bytes in an array of 16 KB, and formats each in a buffer of 1 KB. Then it
/// drops them, and a worker formats as many buffers and keeps the last. A buffer takes a millisecond.
/// Every name ends with `suffix`.
MemoryTrace shop(const std::string& suffix) {
  constexpr std::uint32_t kOrders = 4096;
  MemoryTrace trace;
  trace.header = {.features = trace::kHasLifetimes, .properties = {{"command", "java Shop" + suffix}}};
  trace::Catalog& catalog = trace.catalog;
  const auto type = [&](const std::string& name, trace::ClassKind kind) {
    return catalog.classes.add({name + suffix, kind});
  };
  const auto frame = [&](const std::string& method, const std::string& file, std::uint32_t line) {
    return catalog.frames.add({method + suffix, file + suffix, line, method.starts_with("shop")});
  };
  const FrameId take = frame("shop.Shop.take", "Shop.java", 12);
  const SiteId array = catalog.sites.add({type("shop.Order[]", trace::ClassKind::kReferenceArray)});
  const SiteId order = catalog.sites.add({type("shop.Order", trace::ClassKind::kInstance), take, take});
  const SiteId buffer = catalog.sites.add({type("byte[]", trace::ClassKind::kPrimitiveArray),
                                           frame("java.util.Arrays.copyOf", "Arrays.java", 3537),
                                           frame("shop.Shop.format", "Shop.java", 30)});
  const StaticId field = catalog.statics.add({catalog.sites[order].type, "all"});
  const ThreadId main = catalog.threads.add({"main" + suffix});
  const ThreadId worker = catalog.threads.add({"worker" + suffix});

  std::vector<Event>& events = trace.events;
  std::uint64_t objects = 0;
  const auto allocate = [&](ThreadId thread, SiteId site, Bytes size, std::uint32_t count) {
    events.push_back(Event::allocate(thread, ObjectId{++objects}, site, size, count));
    return ObjectId{objects};
  };
  std::uint64_t micros = 0;
  const auto format = [&](ThreadId thread, bool keep) {
    events.push_back({.op = trace::Op::kTime, .value = micros += 1000});
    const ObjectId text = allocate(thread, buffer, kKiB, 1008);
    events.push_back(keep ? Event::root_add(thread, text) : Event::death(thread, text));
  };

  const ObjectId all = allocate(main, array, 16 * kKiB, kOrders);
  events.push_back(Event::static_store(main, field, all));
  for (std::uint32_t slot = 0; slot < kOrders; ++slot) {
    const ObjectId taken = allocate(main, order, 256, 0);
    events.push_back(Event::store(main, all, slot, taken));
    format(main, false);
  }
  events.push_back(Event::static_store(main, field, ObjectId::kNull));
  events.push_back(Event::death(main, all));
  for (std::uint64_t id = 2; id < objects; id += 2) events.push_back(Event::death(main, ObjectId{id}));
  for (std::uint32_t left = kOrders; left > 0; --left) format(worker, left == 1);
  return trace;
}

void save(const MemoryTrace& trace, const std::filesystem::path& path) {
  OutputFile file(path);
  trace::native::Writer writer([&](std::string_view bytes) { file.write(bytes); }, trace.header,
                               trace.catalog);
  for (const Event& event : trace.events) writer.append(event);
  writer.finish(trace.ending);
  file.commit();
}

void write_traces(const std::filesystem::path& folder) {
  save(shop(""), folder / "shop.hwt");
  save({.header = {.features = trace::kHasLifetimes}}, folder / "empty.hwt");

  const std::string markup = R"x(</script><img src=x onerror="alert(1)"><!--<script>&amp;@DATA@\)x";
  MemoryTrace hostile = shop(markup + std::string(5000, 'W'));
  hostile.ending = {.complete = false, .stop_reason = "the program was killed", .warnings = {markup}};
  save(hostile, folder / "hostile.hwt");
}

}  // namespace
}  // namespace heapwright

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  heapwright::write_traces(argv[1]);
}
