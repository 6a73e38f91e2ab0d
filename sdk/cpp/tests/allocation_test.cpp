// The game thread allocates by the batch and never by the move, and not at all during a gap.
#include <cstdlib>

#include "scene.h"

namespace {
std::size_t allocations = 0;
}

void* operator new(std::size_t bytes) {
    ++allocations;
    void* memory = std::malloc(bytes + 1);
    if (memory == nullptr) std::abort();
    return memory;
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace surefoot::test {

TEST_CASE("recording a move does not allocate") {
    Scene scene;
    scene.Run(1);
    const std::size_t before = allocations;
    scene.Run(4000);
    const std::size_t within_a_batch = allocations - before;
    scene.Run(100000);
    const std::size_t in_all = allocations - before;
    CHECK(within_a_batch == 0);
    CHECK(in_all > 0);
    CHECK(in_all < 100);
}

TEST_CASE("moves and moving bodies take no more memory once the buffer is full") {
    Scene scene(kSmallBuffer);
    scene.Overflow();
    PlaceBody lift;
    lift.id.component = 1;
    scene.match.Record(1, lift);
    const std::size_t before = allocations;
    for (int frame = 0; frame < 10000; ++frame) {
        scene.match.Record(1, lift);
        scene.Run(10);
    }
    const std::size_t made = allocations - before;
    CHECK(made == 0);
}

}  // namespace surefoot::test
