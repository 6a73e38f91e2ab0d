// The least that a test needs, since the plugin's code takes no dependencies.
#pragma once

#include <cstdio>
#include <vector>

namespace harness {

struct Test {
    const char* name;
    void (*run)();
};

inline std::vector<Test> tests;
inline int failures = 0;

inline void Expect(bool holds, const char* text, const char* file, int line) {
    if (!holds) {
        ++failures;
        std::fprintf(stderr, "%s:%d: expected %s\n", file, line, text);
    }
}

inline int RunAll() {
    for (const Test& test : tests) {
        const int before = failures;
        test.run();
        if (failures != before) {
            std::fprintf(stderr, "FAILED %s\n", test.name);
        }
    }
    std::printf("%zu tests, %d failed expectations\n", tests.size(), failures);
    return failures == 0 && !tests.empty() ? 0 : 1;
}

}  // namespace harness

#define TEST(name)                                                                 \
    void name();                                                                   \
    const bool name##_is_listed = (harness::tests.push_back({#name, name}), true); \
    void name()

#define EXPECT(...) harness::Expect((__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
