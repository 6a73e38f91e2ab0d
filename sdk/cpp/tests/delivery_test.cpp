// Every move reaches the service once, whatever happens on the way.
#include <set>

#include "backoff.h"
#include "dice.h"
#include "scene.h"

namespace surefoot::test {

TEST_CASE("a request names the method and carries the token without its line break") {
    Scene scene;
    scene.Finish();
    const HttpRequest& request = scene.service->requests.at(0);
    CHECK(request.url == "http://service.invalid/surefoot.v1.MoveService/SubmitMoves");
    CHECK(request.headers.back().value == "Bearer secret");
}

TEST_CASE("moves are batched by time, and kept until an enquiry finds them durable") {
    Scene scene;
    for (int frame = 0; frame < 32; ++frame) {
        scene.Run(2);
        scene.Wait(1.0 / 32);
    }
    scene.Wait(0.5);
    CHECK(scene.service->accepted.size() == 9);  // At once, and then in every fourth frame.
    CHECK(scene.answered == scene.EveryMove());
    CHECK(scene.match.Statistics().moves_durable == 0);

    scene.service->Commit();
    scene.Wait(1);
    CHECK(scene.match.Statistics().moves_durable == 64);
    CHECK(scene.match.Statistics().buffered_bytes == 0);
    const std::size_t requests = scene.service->requests.size();
    scene.Wait(5);
    CHECK(scene.service->requests.size() == requests);
}

TEST_CASE("a burst is split into batches that the service and proxies accept") {
    Scene scene;
    scene.Run(6000);
    for (int event = 0; event < 17000; ++event) scene.match.Record(0, 0, Despawn{});
    scene.Finish();
    for (const std::string& batch : scene.service->accepted) {
        CHECK(batch.size() < 300000);
        CHECK(EventsIn(batch).size() <= 8192);
    }
    CHECK(scene.Stored() == scene.EveryMove());
}

TEST_CASE("what a crash undid is sent again unchanged, and no verdict comes twice") {
    Scene scene;
    for (int batch = 1; batch <= 5; ++batch) {
        scene.Run(3);
        scene.Wait(0.25);
        if (batch == 2) scene.service->Commit();
    }
    const std::vector<std::string> before = scene.service->accepted;
    scene.service->Crash();
    SUBCASE("found by the next batch") { scene.Run(1); }
    SUBCASE("found by an enquiry") {}
    scene.Wait(2);
    CHECK(std::equal(before.begin(), before.end(), scene.service->accepted.begin()));
    CHECK(scene.Stored() == scene.EveryMove());
    CHECK(scene.answered == scene.EveryMove());
}

TEST_CASE("every move counts once through random outages, crashes and lost answers") {
    for (std::uint64_t seed = 1; seed <= 10; ++seed) {
        CAPTURE(seed);
        Dice dice(seed);
        Scene scene;
        for (int step = 0; step < 150; ++step) {
            scene.service->away = dice.Roll(6) == 0;
            scene.service->loses_answers = dice.Roll(6) == 0;
            if (dice.Roll(15) == 0) scene.service->Commit();
            if (dice.Roll(15) == 0) scene.service->Crash();
            scene.Run(static_cast<int>(dice.Roll(4)));
            scene.Wait(0.2);
        }
        scene.Recover();
        scene.service->loses_answers = false;
        scene.Finish();
        CHECK(scene.Stored() == scene.EveryMove());
        const std::set<float> answered(scene.answered.begin(), scene.answered.end());
        CHECK(answered.size() == scene.answered.size());
    }
}

TEST_CASE("an outage is retried ever more slowly, and reported once") {
    Scene scene;
    scene.service->away = true;
    scene.Wait(60);
    CHECK(scene.service->requests.size() >= 15);
    CHECK(scene.service->requests.size() <= 29);
    CHECK(scene.Count(ProblemKind::Unavailable) == 1);
}

TEST_CASE("matches wait for different times, and none for ever") {
    detail::Backoff one("one");
    detail::Backoff other("other");
    CHECK(one.Next(1000) != other.Next(1000));
    CHECK(one.Next(UINT64_MAX) <= 60);
}

TEST_CASE("the service's pushback is obeyed") {
    for (const int code : {8, 14}) {
        Scene scene;
        scene.service->scripted = {Refusal(
            code, "busy", {{"grpc-retry-pushback-ms", "3000"}, {"surefoot-reason", "backlog"}})};
        scene.Wait(3);
        CHECK(scene.service->requests.size() == 1);
        CHECK(scene.problems.at(0).reason == "backlog");
        scene.Wait(3.2);
        CHECK(scene.service->accepted.size() == 1);
    }
}

TEST_CASE("a request that is never answered is repeated, and a late answer is ignored") {
    struct Silent final : Transport {
        void Post(HttpRequest /*request*/, HttpCompletion done) override {
            waiting.push_back(std::move(done));
        }
        std::vector<HttpCompletion> waiting;
    };
    const auto silent = std::make_shared<Silent>();
    MatchOptions options;
    options.match_id = "match";
    {
        Match match(options, silent);
        match.Finish();
        for (const double now : {0.0, 19.9}) match.Tick(now);
        CHECK(silent->waiting.size() == 1);
        for (const double now : {20.0, 21.0}) match.Tick(now);
        CHECK(silent->waiting.size() == 2);
        silent->waiting.at(0)(Refusal(9, "closed"));
        match.Tick(22);
        CHECK(match.State() == MatchState::Finishing);
    }
    silent->waiting.at(1)(Refusal(9, "after the match has gone"));
}

TEST_CASE("a refused token loses nothing, and a new one is tried at once") {
    Scene scene;
    scene.service->scripted.assign(100, Refusal(16, "revoked"));
    scene.Run(5);
    scene.Wait(30);
    CHECK(scene.Count(ProblemKind::Refused) == 1);
    scene.service->scripted.clear();
    scene.match.SetToken("new");
    scene.Wait(0.1);
    CHECK(scene.service->requests.back().headers.back().value == "Bearer new");
    CHECK(scene.Stored() == scene.EveryMove());
}

TEST_CASE("a match that cannot go on fails aloud, and counts what is lost") {
    Scene scene;
    scene.service->commits_at_once = true;
    scene.Run(2);
    scene.Wait(1);
    SUBCASE("closed") { scene.service->closed = true; }
    SUBCASE("invalid as a whole") { scene.service->scripted = {Refusal(3, "start: wrong")}; }
    SUBCASE("an event that is not there") { scene.service->scripted = {Refusal(3, "events[3]")}; }
    SUBCASE("durable batches lost") { scene.service->accepted.clear(); }
    SUBCASE("its id was used before") { scene.service->accepted.resize(9); }
    scene.Run(3);
    scene.Wait(1);
    scene.Run(1);
    CHECK(scene.match.State() == MatchState::Failed);
    CHECK(scene.Count(ProblemKind::MatchFailed) == 1);
    CHECK(scene.match.Statistics().moves_durable == 2);
    CHECK(scene.match.Statistics().moves_dropped == 4);
    CHECK(scene.match.Statistics().buffered_bytes == 0);
}

TEST_CASE("options that cannot work fail the match before anything is sent") {
    for (const auto& [bytes, id] :
         {std::pair(kSmallBuffer - 1, "match"), {kSmallBuffer, ""}, {kSmallBuffer, "\xFF"}}) {
        Scene scene(bytes, id);
        scene.Wait(1);
        CHECK(scene.Count(ProblemKind::MatchFailed) == 1);
        CHECK(scene.service->requests.empty());
    }
    MatchOptions options;
    options.match_id = "match";
    CHECK(Match(options, nullptr).State() == MatchState::Failed);
}

TEST_CASE("a callback may record and finish") {
    const auto service = std::make_shared<FakeService>();
    std::unique_ptr<Match> match;
    MatchOptions options;
    options.match_id = "match";
    options.on_verdict = [&](const MoveVerdict& verdict) {
        match->Record(verdict.slot, 0, Leave{});
        match->Finish();
    };
    match = std::make_unique<Match>(options, service);
    match->Record(7, 0, Join{"ann", {}});
    for (int move = 0; move < 3; ++move) match->Record(7, 0, Move{});
    for (const double now : {1, 2, 3}) match->Tick(now);
    CHECK(match->State() == MatchState::Finished);
    CHECK(service->players.empty());
}

}  // namespace surefoot::test
