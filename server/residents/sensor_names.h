#pragma once

#include "proto/sensor_names.h"
