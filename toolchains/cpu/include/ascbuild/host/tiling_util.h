// Small questions that most tiling functions ask.
#pragma once

#include <ascbuild/host/log.h>
#include <ascbuild/host/platform.h>
#include <ascbuild/host/registry.h>

namespace Ops::Base {

// Whether the chip has the register-level vector unit.
bool IsRegbaseSocVersion(const gert::TilingContext* context);
bool IsRegbaseSocVersion(const gert::TilingParseContext* context);

// The shape [1] in place of a scalar.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Ops::Base
