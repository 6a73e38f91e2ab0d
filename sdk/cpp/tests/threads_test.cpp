// Answers cross threads safely. This runs under the thread sanitizer.
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <iterator>
#include <thread>

#include "scene.h"
#include "surefoot/recording.h"

namespace surefoot::test {
namespace {

/// Answers each request on a new thread, and twice at once.
class ThreadedService final : public Transport {
public:
    ~ThreadedService() override { Join(); }

    void Post(HttpRequest request, HttpCompletion done) override {
        Join();
        worker_ = std::thread([this, body = request.body, complete = std::move(done)] {
            const HttpResponse response = service_.Answer(detail::FramedMessage(*body));
            std::thread rival([&] { complete(response); });
            complete(response);
            rival.join();
        });
    }

private:
    void Join() {
        if (worker_.joinable()) worker_.join();
    }

    FakeService service_;
    std::thread worker_;
};

MatchOptions Eager() {
    MatchOptions options;
    options.match_id = "match";
    options.batch_interval = 0;
    return options;
}

/// Its clock stands still, so nothing times out however slow the machine is.
void PlayToTheEnd(Match& match, int moves) {
    match.Record(0, 0, Join{"ann", {}});
    for (int move = 0; move < moves; ++move) {
        match.Record(0, 0, Move{});
        match.Tick(0);
    }
    match.Finish();
    do {
        std::this_thread::yield();
        match.Tick(0);
    } while (match.State() == MatchState::Finishing);
}

struct TemporaryFile {
    TemporaryFile() { close(mkstemp(path.data())); }
    ~TemporaryFile() { unlink(path.c_str()); }
    std::string path = "/tmp/surefoot-test-XXXXXX";
};

}  // namespace

TEST_CASE("answers from other threads reach callbacks on the game's") {
    int verdicts = 0;
    MatchOptions options = Eager();
    options.on_verdict = [&, game = std::this_thread::get_id()](const MoveVerdict& /*verdict*/) {
        verdicts += std::this_thread::get_id() == game ? 1 : 0;
    };
    Match match(options, std::make_shared<ThreadedService>());
    PlayToTheEnd(match, 5000);
    CHECK(verdicts == 5000);
}

TEST_CASE("a match may be destroyed while its answer is on the way") {
    for (int round = 0; round < 50; ++round) {
        const auto service = std::make_shared<ThreadedService>();
        Match match(Eager(), service);
        match.Finish();
        match.Tick(0);
        CHECK(match.Statistics().requests == 1);
    }
}

TEST_CASE("a recording is on file once its match has finished, and takes no other") {
    const TemporaryFile file;
    const auto recording = MakeRecordingTransport({file.path, {1, 2}, {{"p", "t"}}});
    Match match(Eager(), recording);
    PlayToTheEnd(match, 2000);
    CHECK(match.Statistics().moves_durable == 2000);

    std::ifstream stream(file.path, std::ios::binary);
    const std::string bytes(std::istreambuf_iterator<char>(stream), {});
    using namespace std::string_view_literals;
    const auto start = "\x89SFREC\r\n\1\0\0\0LEVL\2\0\0\0\1\2PROF\6\0\0\0\1\0\0\0ptBTCH"sv;
    CHECK(bytes.compare(0, start.size(), start) == 0);
    CHECK(bytes.substr(bytes.size() - 2) == "\x28\x01");  // MoveBatch.last

    MatchOptions options = Eager();
    options.match_id = "another";
    Match another(options, recording);
    PlayToTheEnd(another, 1);
    CHECK(another.State() == MatchState::Failed);
}

TEST_CASE("a recording that cannot be written fails the match, and names the file") {
    const TemporaryFile no_directory;
    const std::string path = no_directory.path + "/100%41.sfrec";
    std::string message;
    MatchOptions options = Eager();
    options.on_problem = [&](const Problem& problem) { message = problem.message; };
    Match match(options, MakeRecordingTransport({path, {}, {}}));
    PlayToTheEnd(match, 1);
    CHECK(match.State() == MatchState::Failed);
    CHECK(message.find(path) != std::string::npos);
}

}  // namespace surefoot::test
