// The tree's inner loops. tree.c includes this once for each WIDTH of vector, in cells, with its TARGET, a
// way to take the MOST of two vectors, and one to WEIGH pairs of unsigned bytes by signed ones and add each
// pair up.

#define Sums AT_WIDTH(Sums)
#define Parts AT_WIDTH(Parts)
#define Bytes AT_WIDTH(Bytes)
typedef uint16_t Sums __attribute__((vector_size(2 * WIDTH), aligned(1), may_alias));
typedef int16_t Parts __attribute__((vector_size(2 * WIDTH), aligned(1), may_alias));
typedef uint8_t Bytes __attribute__((vector_size(2 * WIDTH)));
#define AT(place) (*(Sums *)(place))

// WEIGH takes its cells unsigned, so they are raised by 128, and the sums begin that much lower.
TARGET static void AT_WIDTH(filter)(const TrackPlan *plan, const ChirpFilter *filter, const Cell *cells,
                                    size_t count, uint16_t *powers) {
    const size_t tap_count = filter->count;
    const uint16_t shift = plan->power_shift, half = 1 << (shift - 1);
    const Sums zero = {0}, cap = zero + (uint16_t)plan->power_cap;
    Sums for_re[CHIRP_TAPS], for_im[CHIRP_TAPS], first_re = zero + (1 << (TAP_SHIFT - 1)),
                                                 first_im = first_re;
    for (size_t m = 0; m < CHIRP_TAPS; m++) {
        Cell tap = filter->taps[m];
        for_re[m] = zero + (uint16_t)((uint8_t)tap.re | (uint8_t)-tap.im << 8);
        for_im[m] = zero + (uint16_t)((uint8_t)tap.im | (uint8_t)tap.re << 8);
        first_re -= (uint16_t)(128 * (tap.re - tap.im));
        first_im -= (uint16_t)(128 * (tap.re + tap.im));
    }
    for (size_t x = 0; x < count; x += WIDTH) {
        Sums middle = AT(cells + x) ^ 0x8080;
        Sums sum_re = first_re + WEIGH(middle, for_re[0]), sum_im = first_im + WEIGH(middle, for_im[0]);
        for (size_t m = 1; m < tap_count; m++) {
            Sums both = (Sums)((Bytes)AT(cells + x - 2 * m) + (Bytes)AT(cells + x + 2 * m)) ^ 0x8080;
            sum_re += WEIGH(both, for_re[m]);
            sum_im += WEIGH(both, for_im[m]);
        }
        sum_re = (Sums)((Parts)sum_re >> TAP_SHIFT);
        sum_im = (Sums)((Parts)sum_im >> TAP_SHIFT);
        Sums power = (sum_re * sum_re + sum_im * sum_im + half) >> shift;
        Sums excess = cap - power;
        AT(powers + x) = power + (excess & (Sums)((Parts)excess >> 15));
    }
}

TARGET static void AT_WIDTH(join_two)(const uint16_t *first, const uint16_t *second, size_t count,
                                      uint16_t *out, size_t stride) {
    for (size_t x = 0; x < count; x += WIDTH) {
        AT(out + x) = AT(first + x) + AT(second + x);
        AT(out + stride + x) = AT(first + x) + AT(second + x + 1);
    }
}

// Two levels of the tree at once: four slopes from the one slope of each quarter, which have been moved by
// it. Returns the highest of the sums. They are kept only if there is an `out`.
TARGET static uint16_t AT_WIDTH(join_four)(const uint16_t *const quarters[4], size_t count, uint16_t *out,
                                           size_t stride) {
    const uint16_t *a = quarters[0], *b = quarters[1], *c = quarters[2], *d = quarters[3];
    Sums highest = {0};
    for (size_t x = 0; x < count; x += WIDTH) {
        Sums low = AT(a + x) + AT(b + x), high = AT(a + x) + AT(b + x + 1), middle = AT(c + x + 1);
        Sums sums[4] = {low + AT(c + x) + AT(d + x), low + middle + AT(d + x + 1),
                        high + middle + AT(d + x + 2), high + AT(c + x + 2) + AT(d + x + 3)};
#pragma GCC unroll 4
        for (size_t slope = 0; slope < 4; slope++) {
            if (out) AT(out + slope * stride + x) = sums[slope];
            highest = MOST(highest, sums[slope]);
        }
    }
    uint16_t lanes[WIDTH], most = 0;
    AT(lanes) = highest;
    for (size_t lane = 0; lane < WIDTH; lane++) most = lanes[lane] > most ? lanes[lane] : most;
    return most;
}

static const TreeKernels AT_WIDTH(kernels) = {AT_WIDTH(filter), AT_WIDTH(join_two), AT_WIDTH(join_four)};

#undef Sums
#undef Parts
#undef Bytes
#undef WIDTH
#undef TARGET
#undef MOST
#undef WEIGH
