// libFuzzer's entry points. FUZZ_FILE is where each input is saved to be read, and its extension chooses the
// target. tools/fuzz runs this.

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>

#include "fuzz/targets.hpp"
#include "heapwright/base/error.hpp"
#include "heapwright/trace/native/columns.hpp"
#include "heapwright/trace/native/compression.hpp"
#include "heapwright/trace/native/framing.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(char* data, std::size_t size, std::size_t max_size);

namespace heapwright::fuzz {
namespace {

namespace native = trace::native;

const std::filesystem::path& input_path() {
  static const char* const kName = std::getenv("FUZZ_FILE");
  if (kName == nullptr) fail("FUZZ_FILE is not set: use tools/fuzz");
  static const std::filesystem::path kPath = kName;
  return kPath;
}

const Target& target() {
  const std::string extension = input_path().extension();
  const auto* found = std::ranges::find(kTargets, extension.substr(1), &Target::name);
  if (found == kTargets.end()) fail("no target reads {} files", extension);
  return *found;
}

void save(std::string_view bytes) { std::ofstream(input_path(), std::ios::binary) << bytes; }

std::string mutated(std::string bytes) {
  const std::size_t size = bytes.size();
  bytes.resize(size + 64);
  bytes.resize(LLVMFuzzerMutate(bytes.data(), size, bytes.size()));
  return bytes;
}

std::string with_mutated_content(std::string_view frame) {
  std::string content;
  content.resize(native::decompress(frame, 1 << 20, content));
  return native::compress(mutated(content));
}

std::string mutated_payload(const native::Chunk& chunk, std::minstd_rand& random) {
  if (chunk.kind == native::ChunkKind::kDefinitions) return with_mutated_content(chunk.payload);
  if (chunk.kind != native::ChunkKind::kEvents) return mutated(std::string(chunk.payload));
  auto events = message::decode<native::EventsPayload>(chunk.payload);
  if (events.columns.empty() || random() % 16 == 0) return mutated(std::string(chunk.payload));
  auto& column = events.columns[random() % events.columns.size()];
  const std::string compressed = with_mutated_content(column.compressed);
  column.compressed = compressed;
  return message::encode(events);
}

/// Changes what lies under the checksums and the compression, which blind changes never get past. Empty if
/// there is nothing there to change.
std::string mutated_trace(std::string_view bytes, std::minstd_rand& random) try {
  save(bytes);
  native::ChunkReader reader(File::open(input_path()));
  std::string out = native::preamble();
  while (const auto chunk = reader.next()) {
    const bool change = random() % 8 < (chunk->kind == native::ChunkKind::kEvents ? 6 : 1);
    out += native::frame(chunk->kind, change ? mutated_payload(*chunk, random) : chunk->payload);
  }
  return out;
} catch (...) {
  return {};
}

}  // namespace
}  // namespace heapwright::fuzz

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerCustomMutator(char* data, std::size_t size, std::size_t max_size,
                                               unsigned seed) {
  using namespace heapwright::fuzz;
  std::minstd_rand random(seed);
  if (target().read == read_native_trace && random() % 16 != 0) {
    const std::string trace = mutated_trace({data, size}, random);
    if (!trace.empty() && trace.size() <= max_size) return trace.copy(data, max_size);
  }
  return LLVMFuzzerMutate(data, size, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
  using namespace heapwright::fuzz;
  const Target& chosen = target();
  save({data, size});
  try {
    chosen.read(input_path());
  } catch (const heapwright::Error& error) {
    if (std::string_view(error.what()).empty()) std::abort();
  }
  return 0;
}
// NOLINTEND(readability-identifier-naming)
