#include "sender.h"

#include <algorithm>

#include "batch_result.h"
#include "repair.h"

namespace surefoot::detail {
namespace {

/// With nothing to send, how often to ask what has become durable, in seconds. The answer also
/// shows whether a crash has undone anything.
constexpr double kEnquiryInterval = 1;
/// How long the whole match waits for one player's profile to be uploaded, in seconds.
constexpr double kProfilePatience = 10;
/// It waits only once for each of this many, since a game may join a player at every spawn.
constexpr std::size_t kMostMissingProfiles = 64;
/// In one match, so that a mistake in every frame does not flood the game's log.
constexpr std::size_t kMostRepairsReported = 32;

GrpcReply LocalFailure(const char* text) {
    GrpcReply reply;
    reply.text = text;
    return reply;
}

bool NeedsSomebody(GrpcCode code) {
    return code == GrpcCode::Unauthenticated || code == GrpcCode::PermissionDenied ||
           code == GrpcCode::NotFound || code == GrpcCode::Unimplemented;
}

}  // namespace

Sender::Sender(const MatchOptions& options, std::shared_ptr<Transport> transport, Outbox& outbox,
               Journal& journal, Reporter& reporter)
    : options_(options),
      transport_(std::move(transport)),
      outbox_(outbox),
      journal_(journal),
      reporter_(reporter),
      blank_request_(SubmitMovesRequest(options.url, options.token)),
      backoff_(options.match_id) {
    if (!transport_) Fail("the match has no transport");
}

void Sender::Receive(double now) {
    if (!call_) return;
    const HttpResponse* response = call_->mailbox->Peek();
    if (response == nullptr && now < call_->deadline) return;
    const Call call = std::move(*call_);
    call_.reset();

    const GrpcReply reply =
        response != nullptr ? ParseReply(*response) : LocalFailure("no answer came in time");
    if (reply.code == GrpcCode::Ok) {
        Accept(call, reply, now);
    } else {
        ++reporter_.statistics.failed_requests;
        HandleRefusal(call, reply, now);
    }
}

void Sender::Send(double now) {
    if (failed_ || call_ || now < retry_at_.value_or(now)) return;
    const auto has_waited = [&](double seconds) {
        return !last_post_ || now - *last_post_ >= seconds;
    };
    // The open batch grows while others wait, so a slow service gets fewer and larger ones.
    if (next_sequence_ == outbox_.EndSequence() && outbox_.HasOpenEvents() &&
        has_waited(options_.batch_interval)) {
        outbox_.Seal(false);
    }
    if (const KeptBatch* batch = outbox_.Find(next_sequence_)) {
        Post(batch->sequence, batch->body, now);
    } else if (outbox_.FirstSequence() < outbox_.EndSequence() && !outbox_.HasOpenEvents() &&
               has_waited(kEnquiryInterval)) {
        Post(0, outbox_.Enquiry(), now);
    }
}

void Sender::SetToken(const std::string& token) {
    blank_request_ = SubmitMovesRequest(options_.url, token);
    retry_at_.reset();
    backoff_.Reset();
}

void Sender::Fail(const std::string& message, const std::string& reason) {
    if (std::exchange(failed_, true)) return;
    outbox_.Abandon();
    reporter_.Report(ProblemKind::MatchFailed, message, reason);
}

void Sender::Post(std::uint64_t sequence, SharedBody body, double now) {
    const auto mailbox = std::make_shared<Mailbox>();
    call_ = Call{mailbox, sequence, body, now + options_.request_timeout};
    last_post_ = now;
    highest_sent_ = std::max(highest_sent_, sequence);
    ++reporter_.statistics.requests;

    HttpRequest request = blank_request_;
    request.body = std::move(body);
    request.timeout = options_.request_timeout;
    transport_->Post(std::move(request),
                     [mailbox](HttpResponse response) { mailbox->Put(std::move(response)); });
}

void Sender::Accept(const Call& call, const GrpcReply& reply, double now) {
    const auto result = DecodeBatchResult(reply.message);
    KeptBatch* batch = outbox_.Find(call.sequence);
    const std::size_t moves = batch != nullptr ? batch->moves : 0;
    if (!result || result->match_id != options_.match_id || result->sequence != call.sequence ||
        result->next_sequence <= std::max(call.sequence, result->durable_sequence) ||
        (!result->verdicts.empty() && result->verdicts.size() != moves)) {
        ++reporter_.statistics.failed_requests;
        RetryLater(ProblemKind::Unavailable, LocalFailure("the answer does not fit the batch"),
                   now);
        return;
    }
    // A batch that a crash undid is judged again, with the findings that the game has had.
    const bool is_news =
        batch != nullptr && !result->duplicate && !std::exchange(batch->answered, true);
    if (!ContinueFrom(result->next_sequence)) return;
    outbox_.ReleaseThrough(result->durable_sequence);
    backoff_.Reset();
    trouble_.reset();
    lacking_profile_since_.reset();
    if (is_news) reporter_.DeliverFindings(*result, FramedMessage(*call.body));
}

void Sender::HandleRefusal(const Call& call, const GrpcReply& reply, double now) {
    if (TryRepair(call, reply, now)) return;
    if (reply.code == GrpcCode::InvalidArgument || reply.code == GrpcCode::FailedPrecondition) {
        Fail(reply.text, reply.reason);
        return;
    }
    if (reply.code == GrpcCode::OutOfRange) {
        const std::uint64_t expected = reply.expected_sequence.value_or(0);
        if (expected > 0 && expected < call.sequence) {
            ContinueFrom(expected);
            return;
        }
        next_sequence_ = outbox_.FirstSequence();
    }
    RetryLater(NeedsSomebody(reply.code) ? ProblemKind::Refused : ProblemKind::Unavailable, reply,
               now);
}

bool Sender::TryRepair(const Call& call, const GrpcReply& reply, double now) {
    KeptBatch* batch = outbox_.Find(call.sequence);
    if (batch == nullptr) return false;
    Repair repair(outbox_, journal_, reporter_, *batch, reply.text);
    const bool over_limit = reply.code == GrpcCode::ResourceExhausted && !reply.pushback_ms;

    std::optional<EventKind> dropped;
    if (over_limit || reply.code == GrpcCode::InvalidArgument) dropped = repair.DropNamedEvent();
    if (!dropped && over_limit && reply.text.find("profiles") != std::string::npos &&
        repair.DropJoinWithProfile(true)) {
        dropped = EventKind::Join;
    }
    if (reply.code == GrpcCode::NotFound) {
        lacking_profile_since_ = lacking_profile_since_.value_or(now);
        const bool has_waited = now - *lacking_profile_since_ >= kProfilePatience ||
                                missing_profiles_.count(reply.text) > 0;
        if (has_waited && repair.DropJoinWithProfile(false)) {
            dropped = EventKind::Join;
            if (missing_profiles_.size() < kMostMissingProfiles)
                missing_profiles_.insert(reply.text);
        }
    }
    if (!dropped) return false;

    // A refused leave follows from the repair of a join, which has been reported.
    if (dropped != EventKind::Leave && repairs_reported_++ < kMostRepairsReported) {
        const char* consequence = dropped == EventKind::Join
                                      ? "a player is not checked until they join again: "
                                      : "the service refused an event, which is dropped: ";
        reporter_.Report(ProblemKind::InvalidEvent, consequence + reply.text, reply.reason);
    }
    return true;
}

bool Sender::ContinueFrom(std::uint64_t sequence) {
    if (sequence > highest_sent_ + 1) {
        Fail("the service has batches that this match never sent: use each match_id only once");
    } else if (sequence < outbox_.FirstSequence()) {
        Fail("the service has lost batches that were durable, as when its database is restored");
    } else {
        next_sequence_ = sequence;
    }
    return !failed_;
}

void Sender::RetryLater(ProblemKind kind, const GrpcReply& reply, double now) {
    retry_at_ = now + backoff_.Next(reply.pushback_ms);
    std::pair trouble(reply.code, reply.reason);
    if (trouble_ == trouble) return;
    trouble_ = std::move(trouble);
    const auto code = std::to_string(static_cast<std::uint64_t>(reply.code));
    reporter_.Report(kind, reply.text.empty() ? "gRPC status " + code : reply.text, reply.reason);
}

}  // namespace surefoot::detail
