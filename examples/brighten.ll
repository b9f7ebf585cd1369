; Scales eight pixels by gain/64, rounding and saturating, then reverses them. It is written with NEON intrinsics.

define <8 x i8> @brighten(<8 x i8> %pixels, <8 x i8> %gains) nounwind {
  %wide = call <8 x i16> @llvm.aarch64.neon.umull.v8i16(<8 x i8> %pixels, <8 x i8> %gains)
  %narrow = call <8 x i8> @llvm.aarch64.neon.uqrshrn.v8i8(<8 x i16> %wide, i32 6)
  %mirrored = shufflevector <8 x i8> %narrow, <8 x i8> poison, <8 x i32> <i32 7, i32 6, i32 5, i32 4, i32 3, i32 2, i32 1, i32 0>
  ret <8 x i8> %mirrored
}

declare <8 x i16> @llvm.aarch64.neon.umull.v8i16(<8 x i8>, <8 x i8>)
declare <8 x i8> @llvm.aarch64.neon.uqrshrn.v8i8(<8 x i16>, i32)
