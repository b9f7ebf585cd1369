// Kernels in SSE intrinsics. On other architectures SIMDe supplies them.
#ifdef __x86_64__
#include <smmintrin.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/sse4.1.h>
#endif

#define KERNEL(name, expression)                                                                                       \
    void name(__m128i *restrict out, const __m128i *as, const __m128i *bs, long count) {                               \
        _Pragma("clang loop unroll(disable)") for (long i = 0; i < count; i++) {                                       \
            const __m128i a = as[i], b = bs[i];                                                                        \
            out[i] = expression;                                                                                       \
        }                                                                                                              \
    }

KERNEL(look_up, _mm_shuffle_epi8(a, b))
KERNEL(multiply_add, _mm_madd_epi16(_mm_maddubs_epi16(a, b), b))
KERNEL(fixed_point, _mm_adds_epi16(_mm_mulhrs_epi16(a, b), _mm_mulhi_epi16(a, b)))
KERNEL(pack, _mm_packus_epi16(_mm_packs_epi32(a, b), b))
KERNEL(distance, _mm_sad_epu8(a, _mm_avg_epu8(a, b)))
KERNEL(equal_bytes, _mm_cvtsi32_si128(_mm_movemask_epi8(_mm_cmpeq_epi8(a, b))))
