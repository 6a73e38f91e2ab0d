// Takes the game's events, and passes on a stream that the service will accept and can judge
// fairly, whatever had to be left out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "event_encoding.h"
#include "event_limits.h"
#include "gap.h"
#include "outbox.h"
#include "reporter.h"

namespace surefoot::detail {

class Journal {
public:
    Journal(Outbox& outbox, Reporter& reporter) : outbox_(outbox), reporter_(reporter) {}

    void Record(Slot slot, double time, const Move& event);
    void Record(Slot slot, double time, ForcedUpdate event);
    void Record(Slot slot, double time, const Join& event);
    void Record(Slot slot, double time, const Leave& event);
    void Record(Slot slot, double time, const Spawn& event);
    void Record(Slot slot, double time, const TimeDilation& event);
    void Record(Slot slot, double time, const Suspension& event);
    void Record(Slot slot, double time, const RootMotionSource& event);
    void Record(Slot slot, double time, const RemoveRootMotion& event);
    void Record(Slot slot, double time, const PlaceBody& event) { Pass(slot, time, event); }
    void Record(Slot slot, double time, const RemoveBody& event) { Pass(slot, time, event); }
    void Record(Slot slot, double time, const DataDropped& event) { Emit(slot, time, event); }

    /// For every other event of a pawn.
    template <typename Event>
    void Record(Slot slot, double time, const Event& event) {
        Seat* seat = SeatFor(slot, false);
        if (seat != nullptr && Pass(slot, time, event) == Gap::Fate::Missed) {
            Excuse(slot, *seat, {std::nullopt, kUntilRespawn});
        }
    }

    void Tick(double now);
    /// Ends the gap, if there is one.
    void Resume();
    /// The service refused the join of the slot's player, who has not left in any batch.
    void Unseat(Slot slot);

private:
    static constexpr double kUntilRespawn = 1e300;

    /// Something that moves a pawn and that the service was not told of.
    struct Unseen {
        std::optional<std::string> source;  ///< Its name, if it is a root motion source.
        double seconds_left = 0;            ///< Of the pawn's own time.
    };

    struct Seat {
        std::string player;
        float dilation = 1;
        bool suspended = false;  ///< By the game.
        /// While there is any, the service is told that the pawn is suspended.
        std::vector<Unseen> unseen;
    };

    /// Null if no player has the slot, in which case the event counts as dropped.
    Seat* SeatFor(Slot slot, bool is_move);

    /// Emits an event if it is valid, and otherwise notes its loss.
    template <typename Event>
    Gap::Fate Pass(Slot slot, double time, const Event& event) {
        const char* fault = FaultOf(event);
        if (fault == nullptr) return Emit(slot, time, event);
        Reject(fault, KindOf(event));
        return KindOf(event) == EventKind::ParameterChange ? Gap::Fate::Missed : Gap::Fate::Lost;
    }

    template <typename Event>
    Gap::Fate Emit(Slot slot, double time, const Event& event, bool binds = false) {
        encoded_.Clear();
        WriteEvent(encoded_, slot, LegalTime(time), event);
        return Route(KindOf(event), binds);
    }

    double LegalTime(double time);
    void Reject(const char* fault, EventKind kind);
    /// Gives `encoded_` to the outbox or the gap.
    Gap::Fate Route(EventKind kind, bool binds);

    void Excuse(Slot slot, Seat& seat, Unseen unseen);
    template <typename Predicate>
    void EndExcuses(Slot slot, Seat& seat, Predicate is_over);

    Outbox& outbox_;
    Reporter& reporter_;
    WireWriter encoded_;
    std::unordered_map<Slot, Seat> seats_;
    std::optional<Gap> gap_;
    std::uint64_t lost_in_gap_ = 0;
    std::optional<double> last_tick_;
};

}  // namespace surefoot::detail
