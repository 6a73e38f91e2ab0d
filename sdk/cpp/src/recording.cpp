// A transport that answers as the service would, and puts the batches in a file.
#include "surefoot/recording.h"

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "grpc_web.h"
#include "recording_file.h"
#include "wire_writer.h"

namespace surefoot {
namespace {

class RecordingTransport final : public Transport {
public:
    explicit RecordingTransport(RecordingOptions options)
        : writer_([this, moved = std::move(options)]() mutable { Run(std::move(moved)); }) {}

    ~RecordingTransport() override {
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            stopping_ = true;
        }
        wake_.notify_one();
        writer_.join();
    }

    void Post(HttpRequest request, HttpCompletion done) override {
        {
            // A job that is still waiting has timed out, and this one repeats it.
            const std::lock_guard<std::mutex> lock(mutex_);
            job_ = Job{std::move(request), std::move(done)};
        }
        wake_.notify_one();
    }

private:
    struct Job {
        HttpRequest request;
        HttpCompletion done;
    };

    void Run(RecordingOptions options) {
        detail::RecordingFile file(options);
        options = {};  // The level may be large.
        while (const auto job = NextJob()) {
            job->done(Answer(file, detail::FramedMessage(*job->request.body)));
        }
    }

    /// The lock is never held during a write, so `Post` never waits for the disk.
    std::optional<Job> NextJob() {
        std::unique_lock<std::mutex> lock(mutex_);
        wake_.wait(lock, [this] { return stopping_ || job_; });
        return std::exchange(job_, std::nullopt);
    }

    HttpResponse Answer(detail::RecordingFile& file, std::string_view batch) {
        const std::string_view match_id = detail::FindWireField(batch, 1).bytes;
        const std::uint64_t sequence = detail::FindWireField(batch, 2).bits;
        if (written_ == 0) match_id_ = match_id;
        if (match_id != match_id_) return FinalRefusal("a recording holds only one match");
        if (sequence == written_ + 1) {
            file.WriteBatch(batch);
            ++written_;
        }
        if (!file.Error().empty()) return FinalRefusal(file.Error());

        detail::WireWriter result;
        result.String(1, match_id);
        result.Uint(2, sequence);
        result.Uint(3, written_);
        result.Uint(4, written_ + 1);
        return {200, {{"grpc-status", "0"}}, detail::FrameMessage(result.View()), {}};
    }

    /// FAILED_PRECONDITION, which fails the match.
    static HttpResponse FinalRefusal(std::string_view text) {
        std::string escaped;
        for (const char c : text) escaped += c == '%' ? std::string("%25") : std::string(1, c);
        return {200, {{"grpc-status", "9"}, {"grpc-message", escaped}}, {}, {}};
    }

    std::mutex mutex_;
    std::condition_variable wake_;
    std::optional<Job> job_;
    bool stopping_ = false;

    // Only the writer uses these.
    std::string match_id_;
    std::uint64_t written_ = 0;

    std::thread writer_;  ///< Last, since it starts at once.
};

}  // namespace

std::shared_ptr<Transport> MakeRecordingTransport(RecordingOptions options) {
    return std::make_shared<RecordingTransport>(std::move(options));
}

}  // namespace surefoot
