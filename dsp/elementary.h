// Elementary functions made of +, -, * and / alone, because libm's last bits vary between processors.
#pragma once

#include <stdint.h>

// An angle as a fraction of a whole turn, in units of 2^-64. It wraps by itself and loses nothing.
typedef uint64_t Turn;

typedef struct {
    double re, im;
} Phasor;

Turn turn_from(double turns);

// e^(+2 pi i angle)
Phasor phasor(Turn angle);

double exact_exp(double x);
double exact_log(double x);

// Rounds to single precision. A cast will not do: GCC 12 drops it when it vectorises two side by side.
double to_single(double x);
