; AltiVec's estimates, each on four floats in memory.

declare <4 x float> @llvm.ppc.altivec.vrefp(<4 x float>)
define void @reciprocal(ptr %lanes) {
  %x = load <4 x float>, ptr %lanes, align 4
  %r = call <4 x float> @llvm.ppc.altivec.vrefp(<4 x float> %x)
  store <4 x float> %r, ptr %lanes, align 4
  ret void
}

declare <4 x float> @llvm.ppc.altivec.vrsqrtefp(<4 x float>)
define void @reciprocal_root(ptr %lanes) {
  %x = load <4 x float>, ptr %lanes, align 4
  %r = call <4 x float> @llvm.ppc.altivec.vrsqrtefp(<4 x float> %x)
  store <4 x float> %r, ptr %lanes, align 4
  ret void
}

declare <4 x float> @llvm.ppc.altivec.vexptefp(<4 x float>)
define void @power_of_two(ptr %lanes) {
  %x = load <4 x float>, ptr %lanes, align 4
  %r = call <4 x float> @llvm.ppc.altivec.vexptefp(<4 x float> %x)
  store <4 x float> %r, ptr %lanes, align 4
  ret void
}

declare <4 x float> @llvm.ppc.altivec.vlogefp(<4 x float>)
define void @logarithm(ptr %lanes) {
  %x = load <4 x float>, ptr %lanes, align 4
  %r = call <4 x float> @llvm.ppc.altivec.vlogefp(<4 x float> %x)
  store <4 x float> %r, ptr %lanes, align 4
  ret void
}
