// Sums up what happens while the buffer is full.
//
// Moves and passing effects can be lost, since `DataDropped` makes the service start afresh. What
// lasts cannot: without a join, later batches would be refused, and without a grant or a buff, an
// honest player would be accused. So the latest of each such event is kept, in bounded memory.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "event_encoding.h"
#include "outbox.h"

namespace surefoot::detail {

class Gap {
public:
    enum class Fate : std::uint8_t {
        Kept,
        Lost,
        /// It is lost, and the service would go on judging by what it replaced.
        Missed,
    };

    /// Takes a valid event. `binds` tells a join that fills a slot from a change of profile.
    Fate Take(const EncodedEvent& event, bool binds);

    /// Whether the slot's player from before the gap has left in it.
    [[nodiscard]] bool HasLeft(Slot slot) const;
    void Forget(Slot slot) { slots_.erase(slot); }

    /// Brings the service up to date, and tells it that events were lost.
    void Close(Outbox& outbox) const;

private:
    struct Setting {
        EventKind kind;
        std::string name;
        std::string event;
    };

    struct SlotChanges {
        bool left = false;    ///< The player whom the service knows.
        bool joined = false;  ///< A player whom it does not.
        std::string join;
        std::vector<Setting> settings;  ///< In the order that they last changed.
        std::map<std::string, double, std::less<>> parameters;
    };

    void TakeLeave(Slot slot);
    void TakeSpawn(const EncodedEvent& event);
    Fate TakeSetting(const EncodedEvent& event, std::string_view name);
    Fate TakeParameters(const EncodedEvent& event);
    Fate TakeBody(const EncodedEvent& event);

    std::map<Slot, SlotChanges> slots_;
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::string> bodies_;
};

}  // namespace surefoot::detail
