//! Uses core::arch behind run-time dispatch, with some of the standard library around it.
#![allow(unused_unsafe)]

use core::arch::x86_64::*;
use std::collections::BTreeMap;

#[target_feature(enable = "avx2")]
unsafe fn count_wide(bytes: &[u8], wanted: u8) -> u32 {
    let needle = _mm256_set1_epi8(wanted as i8);
    let mut count = 0;
    for chunk in bytes.chunks_exact(32) {
        let equal = _mm256_cmpeq_epi8(_mm256_loadu_si256(chunk.as_ptr().cast()), needle);
        count += _mm256_movemask_epi8(equal).count_ones();
    }
    count
}

#[target_feature(enable = "ssse3")]
unsafe fn to_hex(bytes: &[u8; 16]) -> [u8; 32] {
    let digits = _mm_loadu_si128(b"0123456789abcdef".as_ptr().cast());
    let (input, nibble) = (_mm_loadu_si128(bytes.as_ptr().cast()), _mm_set1_epi8(15));
    let high = _mm_shuffle_epi8(digits, _mm_and_si128(_mm_srli_epi16(input, 4), nibble));
    let low = _mm_shuffle_epi8(digits, _mm_and_si128(input, nibble));
    core::mem::transmute([_mm_unpacklo_epi8(high, low), _mm_unpackhi_epi8(high, low)])
}

#[no_mangle]
pub extern "C" fn run() {
    // Larger than a page, so that the frame needs stack probes.
    let mut bytes = [0u8; 20000];
    let mut state = std::hint::black_box(1u128);
    for byte in bytes.iter_mut() {
        state = state.wrapping_mul(0x2360ED051FC65DA44385DF649FCCF645).wrapping_add(1);
        *byte = (state >> 100) as u8;
    }
    if is_x86_feature_detected!("avx2") {
        println!("{} lines", unsafe { count_wide(&bytes, b'\n') });
        println!("{}", String::from_utf8_lossy(&unsafe { to_hex(bytes[..16].try_into().unwrap()) }));
    }
    println!("{} leaves", unsafe { __cpuid(0).eax.min(7) });

    let mut counts = BTreeMap::new();
    for byte in bytes {
        *counts.entry(byte % 11).or_insert(0u32) += 1;
    }
    let mut shares: Vec<f64> = counts.values().map(|&count| count as f64 / 200.0).collect();
    shares.sort_by(f64::total_cmp);
    println!("{shares:.2?} {} {}", (shares[0] * 100.0) as u8, state / 1000003);
}
