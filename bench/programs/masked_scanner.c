// Copies each line of a text in upper case, with masked loads and stores for its end. It needs AVX-512.
#include "../work.h"

#include <immintrin.h>

void run(const Work *work) {
    uint8_t *out = work->output;
    for (const uint8_t *at = work->text, *end = at + INPUT_BYTES; at < end;) {
        const __mmask64 present = _bzhi_u64(UINT64_MAX, end - at < 64 ? (uint32_t)(end - at) : 64);
        const __m512i bytes = _mm512_maskz_loadu_epi8(present, at);
        const __mmask64 breaks = _mm512_mask_cmpeq_epi8_mask(present, bytes, _mm512_set1_epi8('\n'));
        const __mmask64 line = _blsmsk_u64(breaks) & present;
        const __m512i letters = _mm512_sub_epi8(bytes, _mm512_set1_epi8('a'));
        const __mmask64 is_lower = _mm512_cmplt_epu8_mask(letters, _mm512_set1_epi8(26));
        _mm512_mask_storeu_epi8(out, line, _mm512_mask_sub_epi8(bytes, is_lower, bytes, _mm512_set1_epi8('a' - 'A')));
        at += _mm_popcnt_u64(line);
        out += _mm_popcnt_u64(line);
    }
}
