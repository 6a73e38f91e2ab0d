#include "body_numbers.h"

#include <algorithm>
#include <initializer_list>

namespace surefoot::unreal {

std::uint32_t LevelBodyNumber(std::string_view actor, std::string_view component) {
    // FNV-1a, with ASCII letters in lower case: Unreal does not keep the case of a name.
    std::uint32_t hash = 0x811C9DC5U;
    for (const std::string_view part : {actor, std::string_view("."), component}) {
        for (const char letter : part) {
            const int folded = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
            hash = (hash ^ static_cast<std::uint8_t>(folded)) * 0x01000193U;
        }
    }
    return std::max(hash & ~RuntimeBodyNumbers::kUnknown, 1U);
}

}  // namespace surefoot::unreal
