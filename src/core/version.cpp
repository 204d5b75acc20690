#include "rotund/services/version.hpp"

namespace rotund {

const char* version() { return ROTUND_VERSION; }

}  // namespace rotund
