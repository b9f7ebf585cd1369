// What of AVX-512's intrinsics no single call shows: rounding controls among other arithmetic and in other modes,
// the exceptions that masks and controls suppress, the bounds of the estimates, and accesses that meet in memory.
#include <immintrin.h>
#include <stdint.h>
#include <stdio.h>

#define APART static __attribute__((noinline))

enum { LANES = 16, INITIAL_MXCSR = 0x1F80, ROUNDING_SHIFT = 13, IEEE_FLAGS = 0x3D };
enum {
    AS_MODE = _MM_FROUND_CUR_DIRECTION,
    NEAREST = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC,
    DOWN = _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC,
    UP = _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC,
    TO_ZERO = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC,
};

static volatile __m512 numbers = {1.1F,  -2.3F, 3.7F,    0.1F, -1e-3F, 7e8F,  16777217.0F, -0.7F,
                                  1e20F, 2.5F,  -1e-20F, 9.9F, 4.5F,   -1.5F, 123.456F,    1.0F};
static volatile __m512i integers = {
    0, 1, -1, INT64_MAX, INT64_MIN + 1, 0x20000000000001, -0x1000001, 0x7FFFFF4000000001};
static volatile __m512 sink;
static volatile int steps = 5, zero;

APART void show(const char *label, __m512i value) {
    uint32_t lanes[LANES];
    _mm512_storeu_si512(lanes, value);
    printf("%s", label);
    for (int i = 0; i < LANES; i++) printf(" %08x", lanes[i]);
    printf("\n");
}

// The plain operations are free to move, and must still round as the mode says.
APART void intervals(void) {
    __m512 low = numbers, high = numbers, middle = numbers, other = numbers;
    const __m512 third = _mm512_set1_ps(0.333333F), addend = numbers;
    for (int i = 0; i < steps; i++) {
        middle = _mm512_mul_ps(middle, third);
        low = _mm512_add_round_ps(_mm512_mul_round_ps(low, third, DOWN), addend, DOWN);
        other = _mm512_div_ps(addend, _mm512_add_ps(other, third));
        high = _mm512_fmadd_round_ps(high, third, addend, UP);
        middle = _mm512_add_ps(middle, addend);
    }
    show("low", (__m512i)low);
    show("high", (__m512i)high);
    show("middle", (__m512i)middle);
    show("other", (__m512i)other);
}

APART void conversions(void) {
    show("nearest", (__m512i)_mm512_sqrt_round_ps(_mm512_abs_ps(numbers), NEAREST));
    show("unsigned", (__m512i)_mm512_cvt_roundepu64_pd(integers, DOWN));
    show("unsigned", (__m512i)_mm512_cvt_roundepu32_ps(integers, DOWN));
    show("signed", (__m512i)_mm512_zextps256_ps512(_mm512_cvt_roundepi64_ps(integers, TO_ZERO)));
    show("whole", _mm512_cvt_roundps_epi32(numbers, UP));
    show("in the mode", _mm512_cvtps_epu32(numbers));
    show("exponent", (__m512i)_mm512_getexp_ps(numbers));
    show("scaled", (__m512i)_mm512_scalef_ps(numbers, _mm512_set1_ps(-140)));
    show("to eighths", (__m512i)_mm512_roundscale_ps(numbers, 3 << 4 | AS_MODE));
    show("to eighths", (__m512i)_mm512_roundscale_ps(numbers, 3 << 4 | _MM_FROUND_TO_NEAREST_INT));
    show("rest", (__m512i)_mm512_reduce_ps(numbers, 1 << 4 | _MM_FROUND_TO_NEG_INF));
    show("rest", (__m512i)_mm512_reduce_ps(numbers, 1 << 4 | _MM_FROUND_TO_POS_INF));
    show("rest", (__m512i)_mm512_reduce_ps(numbers, 1 << 4 | AS_MODE));
}

#define SHOW_FLAGS(expression)                                                                                         \
    do {                                                                                                               \
        _mm_setcsr(INITIAL_MXCSR);                                                                                     \
        sink = (__m512)(expression);                                                                                   \
        printf("%s raises %#x\n", #expression, _mm_getcsr() & IEEE_FLAGS);                                             \
    } while (0)

APART void exceptions(void) {
    const volatile __m512 zeros = _mm512_setzero_ps(), nans = (__m512)_mm512_set1_epi32(-1);
    const volatile __m128 four_ones = _mm_set1_ps(1);
    const volatile __m128d huge = _mm_set1_pd(1e300);
    SHOW_FLAGS(_mm512_div_round_ps(numbers, zeros, AS_MODE));
    SHOW_FLAGS(_mm512_div_round_ps(numbers, zeros, NEAREST));
    SHOW_FLAGS(_mm512_cvtt_roundps_epi32(nans, _MM_FROUND_NO_EXC));
    SHOW_FLAGS(_mm512_max_round_ps(nans, zeros, _MM_FROUND_NO_EXC));
    SHOW_FLAGS(_mm512_mask_cvtps_epi32(integers, (__mmask16)zero, nans));
    SHOW_FLAGS(_mm512_set1_epi32(_mm512_cmp_round_ps_mask(nans, zeros, _CMP_LT_OS, _MM_FROUND_NO_EXC)));
    SHOW_FLAGS(_mm512_set1_epi32(_mm_cmp_ss_mask(_mm512_castps512_ps128(nans), four_ones, _CMP_LT_OS)));
    SHOW_FLAGS(_mm512_set1_epi32(_mm_cmp_ss_mask(_mm512_castps512_ps128(nans), four_ones, _CMP_LT_OQ)));
    SHOW_FLAGS(_mm512_zextps128_ps512(_mm_mask_cvtsd_ss(four_ones, (__mmask8)zero, four_ones, huge)));
    SHOW_FLAGS(_mm512_zextps128_ps512(_mm_mask_cvtsd_ss(four_ones, (__mmask8)steps, four_ones, huge)));
}

APART void estimates(void) {
    const __m512 x = _mm512_abs_ps(numbers), one = _mm512_set1_ps(1), bound = _mm512_set1_ps(0x1.01p-14F);
    const __m512 products[] = {_mm512_rcp14_ps(x) * x, _mm512_rsqrt14_ps(x) * _mm512_sqrt_ps(x)};
    for (int i = 0; i < 2; i++) printf("within %#x\n", _mm512_cmplt_ps_mask(_mm512_abs_ps(products[i] - one), bound));
    const volatile __m128d ends = {-0.0, __builtin_inf()};
    show("ends", (__m512i)_mm512_zextpd256_pd512(_mm256_set_m128d(_mm_rcp14_pd(ends), _mm_rsqrt14_pd(ends))));
}

APART void memory(void) {
    int32_t words[2 * LANES] = {0};
    const __m512i places = _mm512_and_si512((__m512i)numbers, _mm512_set1_epi32(7));
    const __mmask16 mask = (__mmask16)(0xB6D3 + zero);
    _mm512_mask_i32scatter_epi32(words + 8, mask, _mm512_sub_epi32(places, _mm512_set1_epi32(4)), (__m512i)numbers, 4);
    _mm512_mask_compressstoreu_epi32(words + 13, mask, integers);
    _mm512_mask_cvtsepi32_storeu_epi8(words + 1, mask, integers);
    show("stored", _mm512_loadu_si512(words));
    show("expanded", _mm512_mask_expandloadu_epi32(places, mask, words + 9));
    show("gathered", _mm512_mask_i32gather_epi32(places, mask, places, words + 2, 8));
}

APART void set_mxcsr(unsigned value) { _mm_setcsr(value); }

int main(void) {
    for (unsigned mode = 0; mode < 4; mode++) {
        set_mxcsr(INITIAL_MXCSR | mode << ROUNDING_SHIFT);
        intervals();
        conversions();
    }
    exceptions();
    estimates();
    memory();
    return 0;
}
