#pragma once

typedef struct {
    float re, im;
} Sample;
