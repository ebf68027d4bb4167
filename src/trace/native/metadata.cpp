#include "heapwright/trace/native/metadata.hpp"

#include "heapwright/base/text.hpp"
#include "heapwright/trace/native/compression.hpp"
#include "heapwright/trace/native/framing.hpp"
#include "heapwright/trace/native/messages.hpp"

namespace heapwright::trace::native {

void members(auto& visit, Like<Trailer> auto& trailer) {
  visit(1, trailer.ending);
  visit(2, trailer.event_count);
}

namespace {

/// The encoder closes a chunk at about `kDefinitionBytes`. The limit leaves room for one very large class.
constexpr std::size_t kDefinitionBytes = 1 << 20;
constexpr std::size_t kMaxDefinitionBytes = 8 << 20;

/// Entries stay encoded here, and are decoded and checked one at a time.
struct Definitions {
  std::vector<std::string_view> classes, frames, sites, statics, threads;
};

void members(auto& visit, Like<Definitions> auto& definitions) {
  visit(1, definitions.classes);
  visit(2, definitions.frames);
  visit(3, definitions.sites);
  visit(4, definitions.statics);
  visit(5, definitions.threads);
}

template <typename Id, typename Entry>
void encode_table(std::uint32_t tag, const Table<Id, Entry>& table, std::uint32_t& next, std::string& out) {
  message::Encoder encoder(out);
  while (next < table.size() && out.size() < kDefinitionBytes) encoder(tag, table[Id{next++}]);
}

void require(bool holds, const char* cause) {
  if (!holds) throw Malformed{cause};
}

void require_text(const std::string& text) { require(is_utf8(text), "a name is not valid UTF-8"); }

void check(const Class& type, const Catalog& catalog) {
  require(!type.name.empty(), "a class has no name");
  require_text(type.name);
  require(type.kind <= ClassKind::kPrimitiveArray, "a class is of an unknown kind");
  require(catalog.classes.contains(type.super), "a class extends one that is not defined");
  for (const auto* fields : {&type.references, &type.primitives}) {
    for (const Field& field : *fields) {
      require_text(field.name);
      require_text(field.type);
      require(raw(field.declared_in) <= catalog.classes.size(), "a field's class is not defined");
      require(field.strength <= Strength::kFinal, "a field has an unknown strength");
    }
  }
}

void check(const Frame& frame, const Catalog& catalog) {
  require_text(frame.method);
  require_text(frame.file);
  require(catalog.frames.contains(frame.caller), "a frame's caller is not defined");
}

void check(const Site& site, const Catalog& catalog) {
  require(catalog.classes.contains(site.type), "a site's class is not defined");
  require(catalog.frames.contains(site.frame) && catalog.frames.contains(site.application_frame),
          "a site's frame is not defined");
}

void check(const Static& field, const Catalog& catalog) {
  require_text(field.name);
  require(catalog.classes.contains(field.owner), "a static field's class is not defined");
}

void check(const Thread& thread, const Catalog& /*catalog*/) { require_text(thread.name); }

template <typename Id, typename Entry>
void decode_table(const std::vector<std::string_view>& entries, Table<Id, Entry>& table,
                  const Catalog& catalog) {
  for (const auto bytes : entries) {
    auto entry = message::decode<Entry>(bytes);
    check(entry, catalog);
    table.add(std::move(entry));
  }
}

}  // namespace

std::string encode_header(const Header& header) { return message::encode(header); }

Header decode_header(std::string_view payload) {
  auto header = message::decode<Header>(payload);
  for (const std::string& text : header.classes_with_uses) require_text(text);
  for (const auto& [key, value] : header.properties) {
    require_text(key);
    require_text(value);
  }
  return header;
}

std::string encode_ending(const Trailer& trailer) { return message::encode(trailer); }

Trailer decode_ending(std::string_view payload) {
  auto trailer = message::decode<Trailer>(payload);
  require_text(trailer.ending.stop_reason);
  for (const auto& warning : trailer.ending.warnings) require_text(warning);
  return trailer;
}

std::string DefinitionEncoder::encode_new(const Catalog& catalog) {
  std::string out;
  encode_table(1, catalog.classes, next_[0], out);
  encode_table(2, catalog.frames, next_[1], out);
  encode_table(3, catalog.sites, next_[2], out);
  encode_table(4, catalog.statics, next_[3], out);
  encode_table(5, catalog.threads, next_[4], out);
  return out.empty() ? out : compress(out);
}

void decode_definitions(std::string_view payload, Catalog& catalog) {
  std::string bytes;
  decompress(payload, kMaxDefinitionBytes, bytes);
  const auto definitions = message::decode<Definitions>(bytes);
  decode_table(definitions.classes, catalog.classes, catalog);
  decode_table(definitions.frames, catalog.frames, catalog);
  decode_table(definitions.sites, catalog.sites, catalog);
  decode_table(definitions.statics, catalog.statics, catalog);
  decode_table(definitions.threads, catalog.threads, catalog);
}

}  // namespace heapwright::trace::native
