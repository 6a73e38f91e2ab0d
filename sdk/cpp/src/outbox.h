// Gathers events into batches, and keeps each batch until it is durable.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "event_encoding.h"
#include "reporter.h"

namespace surefoot::detail {

using SharedBody = std::shared_ptr<const std::vector<std::uint8_t>>;

struct KeptBatch {
    std::uint64_t sequence = 0;
    bool last = false;
    SharedBody body;  ///< Ready to send. A transport may hold it for longer than the outbox does.
    std::size_t events = 0;
    std::size_t moves = 0;
    bool answered = false;  ///< Whether the game has been given its findings.
    std::size_t refusals = 0;
};

class Outbox {
public:
    Outbox(const MatchOptions& options, Reporter& reporter);

    /// Takes one encoded event, whether or not there is room.
    void Append(std::string_view event, bool is_move);
    [[nodiscard]] bool HasOpenEvents() const { return open_events_ > 0; }
    /// Makes a batch of the events since the previous one.
    void Seal(bool last);

    [[nodiscard]] std::size_t Bytes() const { return kept_bytes_ + open_.View().size(); }
    [[nodiscard]] bool IsFull() const { return Bytes() >= capacity_; }
    [[nodiscard]] bool IsHalfEmpty() const { return Bytes() <= capacity_ / 2; }

    /// Batches are kept from `FirstSequence` up to, but not including, `EndSequence`.
    [[nodiscard]] std::uint64_t FirstSequence() const { return end_sequence_ - kept_.size(); }
    [[nodiscard]] std::uint64_t EndSequence() const { return end_sequence_; }
    /// Null if it is not kept.
    KeptBatch* Find(std::uint64_t sequence);
    /// The batch that only asks how far the match has come.
    SharedBody Enquiry() { return Assemble(0, {}, false); }

    /// Replaces the events of a batch that the service has not accepted.
    void Rewrite(KeptBatch& batch, std::string_view events);
    void ReleaseThrough(std::uint64_t durable_sequence);
    /// Counts everything as dropped, and frees it.
    void Abandon();

private:
    SharedBody Assemble(std::uint64_t sequence, std::string_view events, bool last);

    const MatchOptions& options_;
    Reporter& reporter_;
    std::size_t capacity_;
    std::size_t batch_bytes_;

    WireWriter open_;
    std::size_t open_events_ = 0;
    std::size_t open_moves_ = 0;

    WireWriter assembly_;
    std::deque<KeptBatch> kept_;
    std::size_t kept_bytes_ = 0;
    std::uint64_t end_sequence_ = 1;
};

}  // namespace surefoot::detail
