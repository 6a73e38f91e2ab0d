// Mends a batch that the service refused for one of its events, so that the match can go on.
//
// A refused batch has changed nothing, so it may be sent again under its number with other content.
// Each repair removes something or makes it simpler, so repairs come to an end.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "journal.h"
#include "outbox.h"
#include "reporter.h"

namespace surefoot::detail {

class Repair {
public:
    /// `refusal` is the service's message about `batch`.
    Repair(Outbox& outbox, Journal& journal, Reporter& reporter, KeptBatch& batch,
           std::string_view refusal)
        : outbox_(outbox),
          journal_(journal),
          reporter_(reporter),
          batch_(batch),
          refusal_(refusal) {}

    /// Takes out the event that the refusal gives the index of. Gives its kind, if there is one.
    std::optional<EventKind> DropNamedEvent();
    /// Takes out the first player whose profile the refusal names, or with `any` the first who has
    /// one of their own. False if there is none.
    bool DropJoinWithProfile(bool any);

private:
    [[nodiscard]] bool IsNamed(std::string_view name) const;

    void DropEvent(std::size_t index);
    bool DropNamedParameter(std::size_t index);
    void DropPlayer(std::size_t join_index);

    Outbox& outbox_;
    Journal& journal_;
    Reporter& reporter_;
    KeptBatch& batch_;
    std::string_view refusal_;
};

}  // namespace surefoot::detail
