// Decodes the service's answer to a batch.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "surefoot/findings.h"

namespace surefoot::detail {

struct MoveDetail {
    std::uint32_t index = 0;
    std::string_view label;
    float error = 0;
};

/// Its views borrow from the message.
struct BatchResult {
    std::string_view match_id;
    std::uint64_t sequence = 0;
    std::uint64_t durable_sequence = 0;
    std::uint64_t next_sequence = 0;
    bool duplicate = false;
    std::vector<Verdict> verdicts;
    std::vector<MoveDetail> details;  ///< In order of index.
    std::vector<Incident> incidents;  ///< Those in shadow too.
    std::vector<Note> notes;
    std::vector<std::string_view> warnings;
};

/// Nothing if the message is broken. Fields that later versions add are skipped.
std::optional<BatchResult> DecodeBatchResult(std::string_view message);

}  // namespace surefoot::detail
