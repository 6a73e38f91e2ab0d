// Answers are understood in each of their forms, and no bytes do harm.
#include "batch_result.h"
#include "dice.h"
#include "scene.h"

namespace surefoot::test {
namespace {

using detail::GrpcCode;
using detail::ParseReply;

/// An answer to batch 1 with two moves, which has something of every kind.
std::string RichResult() {
    detail::WireWriter out;
    out.String(1, "match");
    out.Uint(2, 1);
    out.Uint(4, 2);
    out.String(6, "\1\3");
    for (const std::uint32_t list : {7U, 8U, 11U, 12U}) {
        const std::size_t item = out.Begin(list);
        out.Uint(1, 1);
        out.String(2, "speed");
        for (const std::uint32_t nested : {8U, 9U, 13U, 15U}) out.String(nested, "\x08\x01");
        out.End(item);
    }
    out.String(9, "a warning");
    out.Double(99, 1);
    return std::string(out.View());
}

template <typename Bytes>
void Damage(Bytes& bytes, Dice& dice) {
    for (std::uint32_t edits = 1 + dice.Roll(3); edits > 0 && !bytes.empty(); --edits) {
        const auto at = bytes.begin() + dice.Roll(bytes.size());
        const auto byte = static_cast<typename Bytes::value_type>(dice.Roll(256));
        switch (dice.Roll(5)) {
            case 0: bytes.erase(at, bytes.end()); break;
            case 1: bytes.erase(at); break;
            case 2: bytes.insert(at, 1 + dice.Roll(11), byte); break;
            default: *at = byte;
        }
    }
}

}  // namespace

TEST_CASE("a status is read from the headers or from trailers in the body") {
    const HttpResponse in_headers{200,
                                  {{"Grpc-Status", " 11\r\n"},
                                   {"GRPC-MESSAGE", "a%20%E2%80%a6 100% %zz%4"},
                                   {"Surefoot-Expected-Sequence", "7"}},
                                  {},
                                  {}};
    const HttpResponse in_body = WithTrailers(
        {},
        "grpc-status: 11\r\ngrpc-message:a%20%E2%80%a6 100% %zz%4\r\nsurefoot-expected-sequence:7");
    for (const HttpResponse& response : {in_headers, in_body}) {
        const detail::GrpcReply reply = ParseReply(response);
        CHECK(reply.code == GrpcCode::OutOfRange);
        CHECK(reply.text == "a \xE2\x80\xA6 100% %zz%4");
        CHECK(reply.expected_sequence.value_or(0) == 7);
    }
}

TEST_CASE("HTTP 200 is no success without a message and a status") {
    const HttpResponse whole = Success(RichResult());
    CHECK(ParseReply(whole).code == GrpcCode::Ok);
    for (HttpResponse cut = whole; !cut.body.empty();) {
        cut.body.pop_back();
        CHECK(ParseReply(cut).code == GrpcCode::Unavailable);
    }
    CHECK(ParseReply(Refusal(0, "")).code == GrpcCode::Unavailable);
}

TEST_CASE("a proxy's error page never fails a match") {
    Scene scene;
    for (const int status : {200, 302, 400, 401, 403, 404, 413, 429, 500, 502}) {
        scene.service->scripted.push_back({status, {}, {'<', 'h', 't', 'm', 'l', '>'}, {}});
    }
    scene.Run(3);
    scene.Finish();
    CHECK(scene.Stored() == scene.EveryMove());
    CHECK(scene.Count(ProblemKind::Refused) == 3);
}

TEST_CASE("verdicts may be unpacked, and an unknown one accuses nobody") {
    const auto result = detail::DecodeBatchResult("\x30\x03\x30\x09");
    CHECK(result.value_or(detail::BatchResult()).verdicts ==
          std::vector{Verdict::Violation, Verdict::Unverified});
}

TEST_CASE("an answer cannot take hundreds of times its size in memory") {
    std::string empty_warnings;
    for (int count = 0; count < 70000; ++count) empty_warnings += {'\x4A', '\0'};
    CHECK(!detail::DecodeBatchResult(empty_warnings).has_value());
}

TEST_CASE("damaged answers end in delivery or in a reported failure") {
    Dice dice(1);
    int understood = 0;
    for (int round = 0; round < 3000; ++round) {
        std::string result = RichResult();
        std::string trailers =
            "grpc-status:3\r\ngrpc-message:events[1].x%3A\r\ngrpc-retry-pushback-ms:10";
        HttpResponse response = Success(result);
        switch (round % 3) {
            case 0: Damage(response.body, dice); break;
            case 1:
                Damage(result, dice);
                response = Success(result);
                break;
            default: Damage(trailers, dice); response = WithTrailers({}, trailers);
        }
        Scene scene(kSmallBuffer);
        scene.service->scripted = {response};
        scene.Run(2);
        scene.Wait(0.05);
        understood += scene.answered.size() == 2 ? 1 : 0;
        scene.match.Finish();
        for (int tick = 0; tick < 8; ++tick) scene.match.Tick(scene.now += 61);
        CHECK((scene.match.State() == MatchState::Finished ||
               scene.Count(ProblemKind::MatchFailed) == 1));
    }
    CHECK(understood > 50);  // Or the damage would never reach the code behind the parser.
}

}  // namespace surefoot::test
