#pragma once

#include "binding.h"

extern PyTypeObject HasherType;
