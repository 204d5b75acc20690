#pragma once

namespace rotund {

/// Such as "0.1.0".
const char* version();

}  // namespace rotund
