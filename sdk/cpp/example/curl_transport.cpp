#include "curl_transport.h"

#include <curl/curl.h>

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

namespace example {
namespace {

/// The service's own limit on a message, with room for framing and trailers.
constexpr std::size_t kMostBodyBytes = std::size_t{5} << 20U;

/// One request and its answer so far.
class Transfer {
public:
    Transfer(surefoot::HttpRequest request, surefoot::HttpCompletion done)
        : request_(std::move(request)), done_(std::move(done)) {}

    /// Null if libcurl has no memory for it.
    CURL* Prepare() {
        easy_.reset(curl_easy_init());
        CURL* easy = easy_.get();
        if (easy == nullptr) return nullptr;
        AddHeader("expect:");  // Otherwise a large body waits a round trip for permission.
        for (const auto& header : request_.headers) AddHeader(header.name + ": " + header.value);
        const auto& body = *request_.body;
        curl_easy_setopt(easy, CURLOPT_URL, request_.url.c_str());
        curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers_.get());
        curl_easy_setopt(easy, CURLOPT_POSTFIELDS, body.data());
        curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(body.size()));
        curl_easy_setopt(easy, CURLOPT_TIMEOUT_MS, static_cast<long>(request_.timeout * 1000));
        curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
        curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, &Transfer::OnHeader);
        curl_easy_setopt(easy, CURLOPT_HEADERDATA, &response_);
        curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, &Transfer::OnBody);
        curl_easy_setopt(easy, CURLOPT_WRITEDATA, &response_);
        return easy;
    }

    void Complete(CURLcode result) {
        long status = 0;
        if (result == CURLE_OK) {
            curl_easy_getinfo(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
        } else {
            response_.error = curl_easy_strerror(result);
        }
        response_.status = static_cast<int>(status);
        done_(std::move(response_));
    }

private:
    void AddHeader(const std::string& line) {
        curl_slist* head = curl_slist_append(headers_.get(), line.c_str());
        if (!headers_) headers_.reset(head);
    }

    static std::size_t OnHeader(const char* data, std::size_t /*one*/, std::size_t size, void* to) {
        const std::string_view line(data, size);
        if (const std::size_t colon = line.find(':'); colon != std::string_view::npos) {
            static_cast<surefoot::HttpResponse*>(to)->headers.push_back(
                {std::string(line.substr(0, colon)), std::string(line.substr(colon + 1))});
        }
        return size;
    }

    static std::size_t OnBody(const char* data, std::size_t /*one*/, std::size_t size, void* to) {
        auto& body = static_cast<surefoot::HttpResponse*>(to)->body;
        if (body.size() + size > kMostBodyBytes) return 0;
        body.insert(body.end(), data, data + size);
        return size;
    }

    surefoot::HttpRequest request_;
    surefoot::HttpCompletion done_;
    surefoot::HttpResponse response_;
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr,
                                                                         curl_slist_free_all};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{nullptr, curl_easy_cleanup};
};

class CurlTransport final : public surefoot::Transport {
public:
    explicit CurlTransport(CURLM* multi) : multi_(multi), worker_([this] { Run(); }) {}

    ~CurlTransport() override {
        stopping_ = true;
        curl_multi_wakeup(multi_);
        worker_.join();
        for (const auto& transfer : running_) curl_multi_remove_handle(multi_, transfer.first);
        running_.clear();
        curl_multi_cleanup(multi_);
        curl_global_cleanup();
    }

    void Post(surefoot::HttpRequest request, surefoot::HttpCompletion done) override {
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            posted_.push_back(std::make_unique<Transfer>(std::move(request), std::move(done)));
        }
        curl_multi_wakeup(multi_);
    }

private:
    void Run() {
        while (!stopping_) {
            StartPosted();
            int unfinished = 0;
            curl_multi_perform(multi_, &unfinished);
            CompleteFinished();
            curl_multi_poll(multi_, nullptr, 0, 1000, nullptr);
        }
    }

    void StartPosted() {
        std::unique_lock<std::mutex> lock(mutex_);
        auto posted = std::exchange(posted_, {});
        lock.unlock();
        for (auto& transfer : posted) {
            CURL* easy = transfer->Prepare();
            if (easy != nullptr && curl_multi_add_handle(multi_, easy) == CURLM_OK) {
                running_[easy] = std::move(transfer);
            } else {
                transfer->Complete(CURLE_FAILED_INIT);
            }
        }
    }

    void CompleteFinished() {
        int left = 0;
        while (const CURLMsg* message = curl_multi_info_read(multi_, &left)) {
            CURL* easy = message->easy_handle;
            running_[easy]->Complete(message->data.result);
            curl_multi_remove_handle(multi_, easy);
            running_.erase(easy);
        }
    }

    CURLM* multi_;
    std::atomic<bool> stopping_{false};
    std::mutex mutex_;
    std::vector<std::unique_ptr<Transfer>> posted_;
    std::map<CURL*, std::unique_ptr<Transfer>> running_;  ///< The worker's own.
    std::thread worker_;                                  ///< Last, since it starts at once.
};

}  // namespace

std::shared_ptr<surefoot::Transport> MakeCurlTransport() {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) return nullptr;
    CURLM* multi = curl_multi_init();
    return multi != nullptr ? std::make_shared<CurlTransport>(multi) : nullptr;
}

}  // namespace example
