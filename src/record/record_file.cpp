#include "heapwright/record/record_file.hpp"

#include "heapwright/base/error.hpp"

namespace heapwright::record {

RecordFile::RecordFile(const File& file) : file_(file) {
  const std::uint64_t size = file.size();
  for (Place place{};; place.offset += place.header.bytes, place.first += place.header.records) {
    const std::span header(reinterpret_cast<char*>(&place.header), sizeof place.header);
    if (file.read_at(place.offset, header) < header.size()) return;
    place.offset += header.size();
    if (place.offset + place.header.bytes > size) return;
    places_.push_back(place);
  }
}

void RecordFile::read(std::size_t index, Block& block) const {
  const auto& [offset, first, header] = places_[index];
  block.first = first;
  block.last_thread = header.last_thread;
  block.records.resize(header.records);
  block.packed.resize(header.bytes + kUnpackPadding);
  if (file_.read_at(offset, block.packed) < header.bytes)
    fail("{}: it shrank while it was read", file_.name());
  unpack(block.packed.data(), block.records);
}

}  // namespace heapwright::record
