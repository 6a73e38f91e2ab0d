// Writes a match to a .sfrec file, for `surefoot check` and `surefoot calibrate`.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "surefoot/transport.h"

namespace surefoot {

struct RecordedProfile {
    std::string name;
    std::string toml;
};

struct RecordingOptions {
    std::string path;  ///< In UTF-8. Its directory must exist. A file that is there is replaced.
    std::vector<std::uint8_t> level;        ///< The content of a .sflevel file, or empty.
    std::vector<RecordedProfile> profiles;  ///< Those that the match names and are not built in.
};

/// A transport for one match, which writes to a file in place of the service, on a thread of its
/// own. There are no verdicts. A file that cannot be written fails the match. Destroying the
/// transport waits for the write that is under way.
SUREFOOT_SDK_EXPORT std::shared_ptr<Transport> MakeRecordingTransport(RecordingOptions options);

}  // namespace surefoot
