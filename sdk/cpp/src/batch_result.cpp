#include "batch_result.h"

#include <algorithm>

#include "wire_reader.h"

namespace surefoot::detail {
namespace {

/// Of one kind in an answer. No true answer comes near it, and without it two bytes of a false one
/// could take hundreds in memory.
constexpr std::size_t kMostResultItems = 65536;

Verdict DecodeVerdict(std::uint64_t number) {
    return number >= 1 && number <= 4 ? static_cast<Verdict>(number) : Verdict::Unverified;
}

double DecodeUnixTime(std::string_view timestamp) {
    const auto seconds = static_cast<std::int64_t>(FindWireField(timestamp, 1).bits);
    return static_cast<double>(seconds) + FindWireField(timestamp, 2).Uint32() * 1e-9;
}

Vector DecodeVector(std::string_view message) {
    return {FindWireField(message, 1).Double(), FindWireField(message, 2).Double(),
            FindWireField(message, 3).Double()};
}

Advantage DecodeAdvantage(std::string_view message) {
    return {FindWireField(message, 1).Double(), FindWireField(message, 2).Double(),
            std::string(FindWireField(message, 3).bytes)};
}

void DecodeField(const WireField& field, MoveDetail& detail) {
    switch (field.number) {
        case 1: detail.index = field.Uint32(); break;
        case 2: detail.label = field.bytes; break;
        case 3: detail.error = field.Float(); break;
        default: break;
    }
}

void DecodeField(const WireField& field, Incident& incident) {
    switch (field.number) {
        case 1: incident.match_id = field.bytes; break;
        case 2: incident.player = field.bytes; break;
        case 3: incident.number = field.Uint32(); break;
        case 4: incident.rule = field.bytes; break;
        case 5: incident.from_timestamp = field.Float(); break;
        case 6: incident.to_timestamp = field.Float(); break;
        case 7: incident.moves = field.Uint32(); break;
        case 8: incident.location = DecodeVector(field.bytes); break;
        case 9: incident.measured = field.Double(); break;
        case 10: incident.limit = field.Double(); break;
        case 11: incident.unit = field.bytes; break;
        case 12: incident.summary = field.bytes; break;
        case 13: incident.unix_time = DecodeUnixTime(field.bytes); break;
        case 14: incident.shadow = field.bits != 0; break;
        case 15: incident.advantage = DecodeAdvantage(field.bytes); break;
        case 17: incident.approximate_level = field.bits != 0; break;
        default: break;
    }
}

void DecodeField(const WireField& field, Note& note) {
    switch (field.number) {
        case 1: note.match_id = field.bytes; break;
        case 2: note.player = field.bytes; break;
        case 3: note.number = field.Uint32(); break;
        case 4: note.pattern = field.bytes; break;
        case 5: note.from_timestamp = field.Float(); break;
        case 6: note.to_timestamp = field.Float(); break;
        case 7: note.count = field.Uint32(); break;
        case 8: note.summary = field.bytes; break;
        case 9: note.unix_time = DecodeUnixTime(field.bytes); break;
        default: break;
    }
}

template <typename Item>
bool DecodeItem(std::string_view message, std::vector<Item>& items) {
    Item& item = items.emplace_back();
    WireReader reader(message);
    for (WireField field; reader.Next(field);) DecodeField(field, item);
    return reader.AtEnd() && items.size() <= kMostResultItems;
}

/// A list of enums may come packed or one by one.
bool DecodeVerdicts(const WireField& field, std::vector<Verdict>& verdicts) {
    if (field.type == WireType::Varint) verdicts.push_back(DecodeVerdict(field.bits));
    for (std::string_view packed = field.bytes; !packed.empty();) {
        std::uint64_t number = 0;
        if (!TakeVarint(packed, number)) return false;
        verdicts.push_back(DecodeVerdict(number));
    }
    return true;
}

bool DecodeResultField(const WireField& field, BatchResult& result) {
    switch (field.number) {
        case 1: result.match_id = field.bytes; break;
        case 2: result.sequence = field.bits; break;
        case 3: result.durable_sequence = field.bits; break;
        case 4: result.next_sequence = field.bits; break;
        case 5: result.duplicate = field.bits != 0; break;
        case 6: return DecodeVerdicts(field, result.verdicts);
        case 7: return DecodeItem(field.bytes, result.details);
        case 8: return DecodeItem(field.bytes, result.incidents);
        case 9:
            result.warnings.push_back(field.bytes);
            return result.warnings.size() <= kMostResultItems;
        case 11:
            if (!DecodeItem(field.bytes, result.incidents)) return false;
            result.incidents.back().shadow = true;
            break;
        case 12: return DecodeItem(field.bytes, result.notes);
        default: break;
    }
    return true;
}

}  // namespace

std::optional<BatchResult> DecodeBatchResult(std::string_view message) {
    BatchResult result;
    WireReader reader(message);
    for (WireField field; reader.Next(field);) {
        if (!DecodeResultField(field, result)) return std::nullopt;
    }
    if (!reader.AtEnd()) return std::nullopt;
    std::sort(result.details.begin(), result.details.end(),
              [](const MoveDetail& a, const MoveDetail& b) { return a.index < b.index; });
    return result;
}

}  // namespace surefoot::detail
