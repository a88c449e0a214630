// Stands in for the toolkit's header when a plugin is built for the emulator.
#pragma once

#include "emulated/atomics.hpp"
#include "emulated/keywords.hpp"
#include "emulated/maths.hpp"
#include "emulated/runtime.hpp"
#include "emulated/vectors.hpp"
#include "emulated/warp.hpp"
