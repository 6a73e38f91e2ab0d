// Delivers batches in order, one request at a time, and decides what each answer calls for.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "backoff.h"
#include "grpc_web.h"
#include "journal.h"
#include "mailbox.h"
#include "outbox.h"
#include "reporter.h"

namespace surefoot::detail {

class Sender {
public:
    Sender(const MatchOptions& options, std::shared_ptr<Transport> transport, Outbox& outbox,
           Journal& journal, Reporter& reporter);

    /// Acts on the answer, if it has come or is overdue. It may run the game's callbacks.
    void Receive(double now);
    /// Starts a request, if one is due.
    void Send(double now);

    void SetToken(const std::string& token);
    /// Gives the match up.
    void Fail(const std::string& message, const std::string& reason = {});
    [[nodiscard]] bool HasFailed() const { return failed_; }

private:
    struct Call {
        std::shared_ptr<Mailbox> mailbox;
        std::uint64_t sequence = 0;
        SharedBody body;
        double deadline = 0;
    };

    void Post(std::uint64_t sequence, SharedBody body, double now);
    void Accept(const Call& call, const GrpcReply& reply, double now);
    void HandleRefusal(const Call& call, const GrpcReply& reply, double now);
    bool TryRepair(const Call& call, const GrpcReply& reply, double now);
    /// Goes on from the batch that the service needs. False if that fails the match.
    bool ContinueFrom(std::uint64_t sequence);
    void RetryLater(ProblemKind kind, const GrpcReply& reply, double now);

    const MatchOptions& options_;
    std::shared_ptr<Transport> transport_;
    Outbox& outbox_;
    Journal& journal_;
    Reporter& reporter_;
    HttpRequest blank_request_;
    Backoff backoff_;

    std::optional<Call> call_;
    std::uint64_t next_sequence_ = 1;
    std::uint64_t highest_sent_ = 0;
    bool failed_ = false;

    // Times on the clock of `Tick`.
    std::optional<double> last_post_;
    std::optional<double> retry_at_;
    std::optional<double> lacking_profile_since_;

    /// The trouble that the game was last told of, until a request succeeds.
    std::optional<std::pair<GrpcCode, std::string>> trouble_;
    std::size_t repairs_reported_ = 0;
    /// The refusals of profiles that have been waited for in vain.
    std::set<std::string> missing_profiles_;
};

}  // namespace surefoot::detail
