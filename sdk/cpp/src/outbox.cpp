#include "outbox.h"

#include <algorithm>

#include "grpc_web.h"

namespace surefoot::detail {
namespace {

/// A batch is sealed at this size. With its last event it stays below the 1 MiB that proxies
/// commonly allow, and its answer takes the game thread a fraction of a millisecond.
constexpr std::size_t kFullBatchBytes = std::size_t{256} << 10U;
/// Half the service's limit, which leaves room for a repair to add an event after each.
constexpr std::size_t kFullBatchEvents = 8192;
/// What a kept batch takes beyond its body, in bytes, allocator included.
constexpr std::size_t kBatchOverhead = 160;

std::size_t Footprint(const KeptBatch& batch) { return batch.body->size() + kBatchOverhead; }

}  // namespace

Outbox::Outbox(const MatchOptions& options, Reporter& reporter)
    : options_(options),
      reporter_(reporter),
      capacity_(options.buffer_bytes),
      batch_bytes_(std::min(kFullBatchBytes, capacity_ / 8)) {
    open_.Reserve(batch_bytes_ + batch_bytes_ / 8);
}

void Outbox::Append(std::string_view event, bool is_move) {
    open_.Raw(event);
    ++open_events_;
    if (is_move) ++open_moves_;
    if (open_.View().size() >= batch_bytes_ || open_events_ >= kFullBatchEvents) Seal(false);
}

void Outbox::Seal(bool last) {
    KeptBatch& batch = kept_.emplace_back();
    batch.sequence = end_sequence_++;
    batch.last = last;
    batch.body = Assemble(batch.sequence, open_.View(), last);
    batch.events = open_events_;
    batch.moves = open_moves_;
    kept_bytes_ += Footprint(batch);
    open_.Clear();
    open_events_ = open_moves_ = 0;
}

KeptBatch* Outbox::Find(std::uint64_t sequence) {
    if (sequence < FirstSequence() || sequence >= end_sequence_) return nullptr;
    return &kept_[static_cast<std::size_t>(sequence - FirstSequence())];
}

void Outbox::Rewrite(KeptBatch& batch, std::string_view events) {
    kept_bytes_ -= Footprint(batch);
    batch.body = Assemble(batch.sequence, events, batch.last);
    kept_bytes_ += Footprint(batch);
    batch.events = batch.moves = 0;
    WireReader reader(events);
    for (EncodedEvent event; NextEvent(reader, event); ++batch.events) {
        if (event.kind == EventKind::Move) ++batch.moves;
    }
}

void Outbox::ReleaseThrough(std::uint64_t durable_sequence) {
    for (; !kept_.empty() && kept_.front().sequence <= durable_sequence; kept_.pop_front()) {
        reporter_.statistics.moves_durable += kept_.front().moves;
        kept_bytes_ -= Footprint(kept_.front());
    }
}

void Outbox::Abandon() {
    Seal(false);
    for (const KeptBatch& batch : kept_) {
        reporter_.statistics.events_dropped += batch.events;
        reporter_.statistics.moves_dropped += batch.moves;
    }
    kept_.clear();
    kept_bytes_ = 0;
}

SharedBody Outbox::Assemble(std::uint64_t sequence, std::string_view events, bool last) {
    assembly_.Clear();
    assembly_.String(1, options_.match_id);
    assembly_.Uint(2, sequence);
    if (sequence == 1) {
        const std::size_t start = assembly_.Begin(3);
        assembly_.String(1, options_.level);
        assembly_.String(2, options_.build);
        assembly_.Bool(3, options_.reports_all_effects);
        assembly_.String(4, options_.profile);
        assembly_.End(start);
    }
    assembly_.Raw(events);
    assembly_.Bool(5, last);
    return std::make_shared<const std::vector<std::uint8_t>>(FrameMessage(assembly_.View()));
}

}  // namespace surefoot::detail
