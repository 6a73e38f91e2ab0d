#include "repair.h"

#include <string>

#include "grpc_web.h"

namespace surefoot::detail {
namespace {

/// After this many refusals of one batch, a refused parameter is taken out of all its events at
/// once. One that a game sends in every frame would otherwise cost a request each time.
constexpr std::size_t kPatientRepairs = 4;

/// Reads the 3 of "events[3].launch.velocity: ..." or of "..., at events[3]: ...".
std::optional<std::uint64_t> EventIndexIn(std::string_view refusal) {
    constexpr std::string_view kOpening = "events[";
    const std::size_t at = refusal.find(kOpening);
    if (at == std::string_view::npos) return std::nullopt;
    refusal.remove_prefix(at + kOpening.size());
    return ParseDecimal(refusal.substr(0, refusal.find(']')));
}

std::vector<EncodedEvent> EventsOf(const KeptBatch& batch) {
    std::vector<EncodedEvent> events;
    WireReader reader(FramedMessage(*batch.body));
    for (EncodedEvent event; NextEvent(reader, event);) events.push_back(event);
    return events;
}

}  // namespace

std::optional<EventKind> Repair::DropNamedEvent() {
    const auto named = EventIndexIn(refusal_);
    if (!named || *named >= batch_.events) return std::nullopt;
    const auto index = static_cast<std::size_t>(*named);
    const EventKind kind = EventsOf(batch_)[index].kind;
    ++batch_.refusals;
    if (kind == EventKind::Join) {
        DropPlayer(index);
    } else if (kind != EventKind::ParameterChange || !DropNamedParameter(index)) {
        DropEvent(index);
    }
    return kind;
}

bool Repair::DropJoinWithProfile(bool any) {
    const auto events = EventsOf(batch_);
    for (std::size_t index = 0; index < events.size(); ++index) {
        if (events[index].kind != EventKind::Join) continue;
        const std::string_view profile = FindWireField(events[index].fields, 2).bytes;
        if (!profile.empty() && (any || IsNamed(profile))) {
            DropPlayer(index);
            return true;
        }
    }
    return false;
}

bool Repair::IsNamed(std::string_view name) const {
    return refusal_.find('"' + std::string(name) + '"') != std::string_view::npos;
}

void Repair::DropEvent(std::size_t index) {
    const auto events = EventsOf(batch_);
    WireWriter out;
    for (const EncodedEvent& event : events) {
        if (&event != &events[index]) {
            out.Raw(event.whole);
        } else if (event.kind != EventKind::Leave && event.kind != EventKind::DataDropped) {
            reporter_.CountDropped(event.kind == EventKind::Move);
            WriteEvent(out, 0, 0, DataDropped{});
        }
    }
    outbox_.Rewrite(batch_, out.View());
}

/// The change's other parameters stay, since a buff among them must not be lost.
bool Repair::DropNamedParameter(std::size_t index) {
    const auto events = EventsOf(batch_);
    const bool everywhere = batch_.refusals > kPatientRepairs;
    bool dropped = false;
    WireWriter out;
    for (const EncodedEvent& event : events) {
        if (event.kind != EventKind::ParameterChange || !(everywhere || &event == &events[index])) {
            out.Raw(event.whole);
            continue;
        }
        bool changed = false;
        WriteEnvelope(out, event.slot, event.server_time, event.kind, [&] {
            WireReader reader(event.fields);
            for (WireField parameter; reader.Next(parameter);) {
                const bool named = IsNamed(FindWireField(parameter.bytes, 1).bytes);
                changed |= named;
                if (!named) out.Raw(parameter.whole);
            }
        });
        if (changed) WriteEvent(out, 0, 0, DataDropped{});
        dropped |= changed;
    }
    if (dropped) outbox_.Rewrite(batch_, out.View());
    return dropped;
}

/// Judging a player by a profile that is not theirs could accuse them, so they are left out until
/// they join again. The join becomes a leave, in case it only changed a profile. If it did not, the
/// leave is refused and dropped in its turn.
void Repair::DropPlayer(std::size_t join_index) {
    if (outbox_.HasOpenEvents()) outbox_.Seal(false);
    const Slot slot = EventsOf(batch_)[join_index].slot;
    bool seated = true;
    for (KeptBatch* batch = &batch_; batch != nullptr && seated;
         batch = outbox_.Find(batch->sequence + 1)) {
        const auto events = EventsOf(*batch);
        WireWriter out;
        for (std::size_t index = 0; index < events.size(); ++index) {
            const EncodedEvent& event = events[index];
            const bool is_refused = batch == &batch_ && index == join_index;
            const bool is_later = batch != &batch_ || index > join_index;
            const bool is_theirs = is_later && seated && event.Concerns(slot);
            if (is_refused) {
                reporter_.CountDropped(false);
                WriteEvent(out, slot, event.server_time, Leave{});
            } else if (is_theirs && event.kind != EventKind::Join) {
                reporter_.CountDropped(event.kind == EventKind::Move);
                seated = event.kind != EventKind::Leave;
            } else {
                seated = seated && !is_theirs;
                out.Raw(event.whole);
            }
        }
        outbox_.Rewrite(*batch, out.View());
    }
    if (seated) journal_.Unseat(slot);
}

}  // namespace surefoot::detail
