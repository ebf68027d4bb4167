#include "heapwright/dist/collector.hpp"

#include <algorithm>

namespace heapwright::dist {
namespace {

/// More objects than any space holds.
constexpr std::uint64_t kUnlimitedQuantum = std::uint64_t{1} << 32;

/// While the program waits, waves are this share of the wait apart, so that they do not flood the network.
constexpr double kBackOff = 1.0 / 8;
constexpr Nanoseconds kLeastBackOff = 1000;

}  // namespace

Collector::Collector(Host& host, std::uint32_t beats, Audit* audit)
    : host_(host),
      marker_(host),
      guard_(host, marker_),
      waves_(host),
      reclaimer_(host, audit),
      rescans_roots_(host.options.barrier.verdict().rescans_roots),
      paced_waves_(std::max(beats / 2, 1U)) {}

void Collector::catch_up(const Stamp& stamp) {
  if (!stamp.is_after(host_.stamp)) return;
  if (stamp.cycle != host_.stamp.cycle) flip(stamp);
  if (!marker_.is_active()) {
    host_.stamp = stamp;
    return reclaimer_.collect_if_grown();
  }
  host_.stamp.objects = stamp.objects;
  while (host_.stamp.wave < stamp.wave) pass_cut();
}

// Marking is paced to take half the time to the next flip, if there is as much to scan as in the last cycle.
void Collector::flip(const Stamp& stamp) {
  end_cycle();  // Word of a flip may overtake that of the last cycle's end.
  const std::uint64_t expected = stamp.cycle == 1 ? host_.space.object_count() : marker_.objects_scanned();
  quantum_ = expected / paced_waves_ + 1;
  host_.stamp = {stamp.cycle, 0, stamp.flip, stamp.flip};
  flipped_at_ = host_.endpoint.now();
  marker_.start();
  marker_.grant(quantum_);
}

void Collector::pass_cut() {
  Tally tally = guard_.drain();
  if (rescans_roots_) marker_.shade_roots();
  tally += marker_.close_wave();
  waves_.record(++host_.stamp.wave, tally);
  if (host_.stamp.wave >= paced_waves_) quantum_ = std::min(2 * quantum_, kUnlimitedQuantum);
  marker_.grant(quantum_);
}

void Collector::start_cycle(const Moment& moment) {
  catch_up({host_.stamp.cycle + 1, 0, moment.objects, moment.objects});
  probe();
}

void Collector::start_wave(const Moment& moment) {
  catch_up({host_.stamp.cycle, host_.stamp.wave + 1, host_.stamp.flip, moment.objects});
  // Between cycles, a cut matters only to the nodes that the program visits, and they see its stamp.
  if (!marker_.is_active()) return;
  started_[host_.stamp.wave] = moment;
  probe();
}

void Collector::hurry(const Moment& moment) {
  awaited_from_ = moment;
  awaited_since_ = host_.endpoint.now();
  start_wave(moment);
}

void Collector::probe() {
  take_wave({{.kind = Kind::kProbe,
              .urgent = awaited_from_.has_value(),
              .slot = host_.self,
              .number = host_.stamp.wave}});
}

void Collector::stop() {
  Message message{{.kind = Kind::kStop, .slot = host_.self}};
  take(message);
}

void Collector::take(Message& message) {
  const Header& header = message.header;
  const bool is_current = marker_.is_active() && header.stamp.cycle == host_.stamp.cycle;
  switch (header.kind) {
    case Kind::kMark: return marker_.take_marks(message);
    case Kind::kReclaim:
      broadcast(host_, header);
      if (header.number == host_.stamp.cycle) end_cycle();
      return;
    case Kind::kStop:
      broadcast(host_, header);
      stopped_ = true;
      return end_cycle();
    case Kind::kReminder:
      if (is_current && awaited_from_) start_wave(*awaited_from_);
      return;
    default:
      if (is_current) take_wave(message);
  }
}

void Collector::take_wave(const Message& message) {
  const Header& header = message.header;
  if (header.urgent) marker_.grant(kUnlimitedQuantum);
  if (header.number == 0) {
    broadcast(host_, header);  // The flip has no tally.
  } else if (const std::optional<Tally> tally = waves_.take(message)) {
    conclude(header.number, *tally);
  }
}

void Collector::conclude(std::uint32_t wave, const Tally& tally) {
  Totals& totals = host_.result.totals;
  totals.remembered_peak = std::max(totals.remembered_peak, tally.remembered);
  totals.remembered_peak_bytes = std::max(totals.remembered_peak_bytes, tally.remembered_bytes);
  const Census live = started_.extract(wave).mapped().live;
  const Nanoseconds now = host_.endpoint.now();
  if (tally.is_quiet()) {
    host_.result.cycles.push_back({host_.stamp.cycle, wave, now - flipped_at_,
                                   tally.marked_objects - std::min(live.objects, tally.marked_objects),
                                   tally.marked_bytes - std::min(live.bytes, tally.marked_bytes)});
    broadcast(host_, {.kind = Kind::kReclaim, .slot = host_.self, .number = host_.stamp.cycle});
    end_cycle();
  } else if (awaited_from_ && wave == host_.stamp.wave) {
    host_.endpoint.remind(std::max((now - awaited_since_) * kBackOff, kLeastBackOff),
                          {{.kind = Kind::kReminder, .stamp = host_.stamp}});
  }
}

void Collector::end_cycle() {
  if (!marker_.is_active()) return;
  marker_.stop();
  guard_.clear();
  waves_.clear();
  started_.clear();
  awaited_from_.reset();
  reclaimer_.end_cycle();
}

}  // namespace heapwright::dist
