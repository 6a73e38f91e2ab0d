// A model of the service's sequence numbers and slots, which a test can crash or make refuse.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "event_encoding.h"
#include "grpc_web.h"
#include "surefoot/transport.h"

namespace surefoot::test {

using detail::EncodedEvent;
using detail::EventKind;
using detail::FindWireField;

inline HttpResponse Refusal(int code, const std::string& text, std::vector<HttpHeader> more = {}) {
    more.push_back({"grpc-status", std::to_string(code)});
    more.push_back({"grpc-message", text});
    return {200, std::move(more), {}, {}};
}

inline HttpResponse WithTrailers(std::vector<std::uint8_t> body, std::string_view lines) {
    auto trailers = detail::FrameMessage(lines);
    trailers[0] = 0x80;
    body.insert(body.end(), trailers.begin(), trailers.end());
    return {200, {}, std::move(body), {}};
}

inline HttpResponse Success(std::string_view message) {
    return WithTrailers(detail::FrameMessage(message), "grpc-status:0\r\n");
}

inline std::vector<EncodedEvent> EventsIn(std::string_view batch) {
    std::vector<EncodedEvent> events;
    detail::WireReader reader(batch);
    for (EncodedEvent event; NextEvent(reader, event);) events.push_back(event);
    return events;
}

class FakeService : public Transport {
public:
    void Post(HttpRequest request, HttpCompletion done) override {
        requests.push_back(request);
        if (!scripted.empty()) {
            done(std::move(scripted.front()));
            scripted.pop_front();
            return;
        }
        const HttpResponse broken{0, {}, {}, "connection refused"};
        const HttpResponse answer = away ? broken : Answer(detail::FramedMessage(*request.body));
        done(loses_answers ? broken : answer);
    }

    HttpResponse Answer(std::string_view batch) {
        const std::uint64_t sequence = FindWireField(batch, 2).bits;
        const bool duplicate = sequence <= accepted.size();
        if (!duplicate && closed) return Refusal(9, "the match is closed");
        if (sequence > accepted.size() + 1) {
            const auto expected = std::to_string(accepted.size() + 1);
            return Refusal(11, "a gap", {{"surefoot-expected-sequence", expected}});
        }
        std::string verdicts;
        if (!duplicate) {
            if (auto refusal = Admit(batch, verdicts)) return *refusal;
            accepted.emplace_back(batch);
            closed = FindWireField(batch, 5).bits != 0;
        }
        if (closed || commits_at_once) Commit();
        detail::WireWriter result;
        result.String(1, FindWireField(batch, 1).bytes);
        result.Uint(2, sequence);
        result.Uint(3, durable);
        result.Uint(4, accepted.size() + 1);
        result.Bool(5, duplicate);
        result.String(6, verdicts);
        return Success(result.View());
    }

    void Commit() {
        durable = accepted.size();
        durable_players = players;
    }

    void Crash() {
        accepted.resize(durable);
        players = durable_players;
    }

    [[nodiscard]] std::vector<EncodedEvent> Events() const {
        std::vector<EncodedEvent> events;
        for (const std::string& batch : accepted) {
            for (const EncodedEvent& event : EventsIn(batch)) events.push_back(event);
        }
        return events;
    }

    bool away = false;
    bool loses_answers = false;
    bool commits_at_once = false;
    std::deque<HttpResponse> scripted;  ///< Given in place of the next answers.
    /// May refuse an event, given its place as the service would write it.
    std::function<std::optional<HttpResponse>(const EncodedEvent&, const std::string&)> objection;

    std::vector<HttpRequest> requests;
    std::vector<std::string> accepted;
    std::size_t durable = 0;
    bool closed = false;
    std::map<Slot, std::string> players;
    std::map<Slot, std::string> durable_players;
    int slot_refusals = 0;

private:
    std::optional<HttpResponse> Admit(std::string_view batch, std::string& verdicts) {
        auto seats = players;
        int index = 0;
        for (const EncodedEvent& event : EventsIn(batch)) {
            const std::string place = "events[" + std::to_string(index++) + "]";
            if (auto refusal = objection ? objection(event, place) : std::nullopt) return refusal;
            if (!Seat(event, seats)) {
                ++slot_refusals;
                return Refusal(3, place + ".slot: is bound otherwise");
            }
            if (event.kind == EventKind::Move) verdicts += '\1';
        }
        players = seats;
        return std::nullopt;
    }

    static bool Seat(const EncodedEvent& event, std::map<Slot, std::string>& seats) {
        if (event.kind == EventKind::Leave) return seats.erase(event.slot) == 1;
        if (event.kind != EventKind::Join) {
            return !event.Concerns(event.slot) || seats.count(event.slot) == 1;
        }
        const std::string_view player = FindWireField(event.fields, 1).bytes;
        const bool clashes = std::any_of(seats.begin(), seats.end(), [&](const auto& seat) {
            return (seat.first == event.slot) != (seat.second == player);
        });
        seats[event.slot] = player;
        return !clashes;
    }
};

}  // namespace surefoot::test
