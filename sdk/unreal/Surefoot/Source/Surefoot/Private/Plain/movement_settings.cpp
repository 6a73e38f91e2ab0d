#include "movement_settings.h"

#include <algorithm>
#include <cmath>
#include <string>

namespace surefoot::unreal {
namespace {

bool IsCapital(char letter) { return letter >= 'A' && letter <= 'Z'; }

/// In lower case, without underscores or the `b` of a boolean.
std::string Folded(std::string_view name) {
    if (name.size() > 1 && name[0] == 'b' && IsCapital(name[1])) {
        name.remove_prefix(1);
    }
    std::string folded;
    for (const char letter : name) {
        if (letter != '_') {
            folded += IsCapital(letter) ? static_cast<char>(letter - 'A' + 'a') : letter;
        }
    }
    return folded;
}

}  // namespace

float KeyInfo::Accepted(float value) const {
    return std::isnan(value) ? stock : std::clamp(value, least, most);
}

bool KeyInfo::IsBeyondReplay(float value) const {
    return std::isnan(value) || value < least || (value > most && most <= 0.0F);
}

std::optional<Key> FindKey(std::string_view name) {
    const std::string wanted = Folded(name);
    for (const KeyInfo& info : kMovementKeys) {
        if (Folded(info.name) == wanted) {
            return info.key;
        }
    }
    return std::nullopt;
}

MovementSettings::MovementSettings() {
    for (const KeyInfo& info : kMovementKeys) {
        Set(info.key, info.stock);
    }
}

}  // namespace surefoot::unreal
