#include "journal.h"

#include <algorithm>
#include <utility>

namespace surefoot::detail {
namespace {

/// Added to an unseen source's duration, in seconds, since the client's copy ends later.
constexpr double kUnseenSourceMargin = 1;
/// The most root motion sources that a pawn can have.
constexpr std::size_t kMostUnseen = 16;

}  // namespace

void Journal::Record(Slot slot, double time, const Move& event) {
    if (SeatFor(slot, true) == nullptr) return;
    if (const char* fault = FaultOf(event)) {
        reporter_.ReportInvalid(fault, " is out of range, so moves are sent without it");
        std::array<CustomData, kMostCustomData> custom;
        Emit(slot, time, WithoutFaults(event, custom));
    } else {
        Emit(slot, time, event);
    }
}

void Journal::Record(Slot slot, double time, ForcedUpdate event) {
    if (SeatFor(slot, false) == nullptr) return;
    // A client can spoil the outcome of a server that adopts its claims, so the step goes without.
    if (const char* fault = FaultOf(ForcedUpdate{0, event.outcome})) {
        reporter_.ReportInvalid(fault, " is out of range, so forced updates are sent without it");
        event.outcome.reset();
    }
    Pass(slot, time, event);
}

void Journal::Record(Slot slot, double time, const Join& event) {
    const char* fault = FaultOf(event);
    if (const auto held = seats_.find(slot); held != seats_.end()) {
        if (fault == nullptr && held->second.player == event.player) {
            Emit(slot, time, event);
            return;
        }
        Record(slot, time, Leave{});
    }
    const auto other = std::find_if(seats_.begin(), seats_.end(), [&](const auto& seat) {
        return seat.second.player == event.player;
    });
    if (other != seats_.end()) Record(other->first, time, Leave{});

    if (fault == nullptr && seats_.size() >= kMostPlayers) fault = "The number of players";
    if (fault != nullptr) {
        reporter_.ReportInvalid(fault, " is out of range, so a player is not checked");
        reporter_.CountDropped(false);
        return;
    }
    seats_[slot].player = event.player;
    Emit(slot, time, event, true);
}

void Journal::Record(Slot slot, double time, const Leave& event) {
    if (seats_.erase(slot) > 0) Emit(slot, time, event);
}

void Journal::Record(Slot slot, double time, const Spawn& event) {
    Seat* seat = SeatFor(slot, false);
    if (seat == nullptr) return;
    seat->suspended = false;
    seat->unseen.clear();
    if (Pass(slot, time, event) != Gap::Fate::Kept) {
        // The service would hold the new pawn to the old one's settings.
        Excuse(slot, *seat, {std::nullopt, kUntilRespawn});
    }
}

void Journal::Record(Slot slot, double time, const TimeDilation& event) {
    Seat* seat = SeatFor(slot, false);
    if (seat != nullptr && Pass(slot, time, event) == Gap::Fate::Kept)
        seat->dilation = event.factor;
}

void Journal::Record(Slot slot, double time, const Suspension& event) {
    Seat* seat = SeatFor(slot, false);
    if (seat == nullptr) return;
    seat->suspended = event.suspended;
    if (seat->unseen.empty()) Emit(slot, time, event);
}

void Journal::Record(Slot slot, double time, const RootMotionSource& event) {
    Seat* seat = SeatFor(slot, false);
    if (seat == nullptr || Pass(slot, time, event) == Gap::Fate::Kept) return;
    // Sent late, it would start again from its beginning. So the pawn is not judged until it ends.
    const auto* jump = std::get_if<JumpDrive>(&event.drive);
    const bool ends =
        event.duration >= 0 && event.delay >= 0 && (jump == nullptr || !jump->until_removed);
    const double seconds = static_cast<double>(event.delay + event.duration) + kUnseenSourceMargin;
    Unseen unseen{std::nullopt, ends ? seconds : kUntilRespawn};
    if (IsLegalName(event.name)) unseen.source = event.name;
    Excuse(slot, *seat, std::move(unseen));
}

void Journal::Record(Slot slot, double time, const RemoveRootMotion& event) {
    Seat* seat = SeatFor(slot, false);
    if (seat == nullptr) return;
    if (Pass(slot, time, event) == Gap::Fate::Missed) {
        Excuse(slot, *seat, {std::nullopt, kUntilRespawn});
    }
    EndExcuses(slot, *seat, [&](const Unseen& unseen) { return unseen.source == event.name; });
}

void Journal::Tick(double now) {
    const double elapsed = now - last_tick_.value_or(now);
    last_tick_ = now;
    for (auto& [slot, seat] : seats_) {
        for (Unseen& unseen : seat.unseen) {
            unseen.seconds_left -= elapsed * static_cast<double>(seat.dilation);
        }
        EndExcuses(slot, seat, [](const Unseen& unseen) { return unseen.seconds_left <= 0; });
    }
    // Waiting for half makes one long gap in place of many short ones, each of which blinds.
    if (outbox_.IsHalfEmpty()) Resume();
}

void Journal::Resume() {
    if (!gap_) return;
    gap_->Close(outbox_);
    gap_.reset();
    reporter_.Report(ProblemKind::EventsDropped,
                     "recording again, after dropping " + std::to_string(lost_in_gap_) + " events");
}

void Journal::Unseat(Slot slot) {
    if (gap_ && gap_->HasLeft(slot)) return;
    if (gap_) gap_->Forget(slot);
    seats_.erase(slot);
}

Journal::Seat* Journal::SeatFor(Slot slot, bool is_move) {
    if (const auto found = seats_.find(slot); found != seats_.end()) return &found->second;
    reporter_.ReportInvalid("A slot", " that no player has joined has events, which are dropped");
    reporter_.CountDropped(is_move);
    return nullptr;
}

double Journal::LegalTime(double time) {
    if (IsLegalServerTime(time)) return time;
    reporter_.ReportInvalid("server_time", " is out of range, so events are sent without it");
    return 0;
}

void Journal::Reject(const char* fault, EventKind kind) {
    reporter_.ReportInvalid(fault, " is out of range, so its event is dropped");
    reporter_.CountDropped(false);
    // These move no pawn of the server, and a client that could spoil one would excuse everybody.
    const bool is_harmless = kind == EventKind::RoundTrip || kind == EventKind::CorrectionSent;
    if (!is_harmless) Emit(0, 0, DataDropped{});
}

Gap::Fate Journal::Route(EventKind kind, bool binds) {
    const bool is_move = kind == EventKind::Move;
    if (!gap_ && !outbox_.IsFull()) {
        outbox_.Append(encoded_.View(), is_move);
        return Gap::Fate::Kept;
    }
    if (!gap_) {
        gap_ = Gap();
        lost_in_gap_ = 0;
        reporter_.Report(ProblemKind::EventsDropped,
                         "the buffer is full, so moves are dropped until the service catches up");
    }
    WireReader reader(encoded_.View());
    EncodedEvent event;
    const auto fate =
        !is_move && NextEvent(reader, event) ? gap_->Take(event, binds) : Gap::Fate::Lost;
    if (fate != Gap::Fate::Kept) {
        ++lost_in_gap_;
        reporter_.CountDropped(is_move);
    }
    return fate;
}

void Journal::Excuse(Slot slot, Seat& seat, Unseen unseen) {
    if (seat.unseen.empty()) Emit(slot, 0, Suspension{true});
    if (seat.unseen.size() < kMostUnseen) {
        seat.unseen.push_back(std::move(unseen));
    } else {
        Unseen& merged = seat.unseen.back();
        merged = {std::nullopt, std::max(merged.seconds_left, unseen.seconds_left)};
    }
}

template <typename Predicate>
void Journal::EndExcuses(Slot slot, Seat& seat, Predicate is_over) {
    auto& unseen = seat.unseen;
    if (unseen.empty()) return;
    unseen.erase(std::remove_if(unseen.begin(), unseen.end(), is_over), unseen.end());
    if (unseen.empty() && !seat.suspended) Emit(slot, 0, Suspension{false});
}

}  // namespace surefoot::detail
