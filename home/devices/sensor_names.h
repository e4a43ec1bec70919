#pragma once

#include "home/devices/placement.h"
#include "home/devices/vocabulary.h"
