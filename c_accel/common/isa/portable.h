#pragma once

#define LANES 1
typedef uint32_t vec;
