// What CMSIS-DSP wants of CMSIS-Core, which its package lacks, by the compiler's own intrinsics.

#pragma once

#include <arm_acle.h>
#include <stdint.h>

#define __ASM __asm__
#define __STATIC_FORCEINLINE __attribute__((always_inline)) static inline
#define __STATIC_INLINE static inline
#define __ALIGNED(bytes) __attribute__((aligned(bytes)))
#define __WEAK __attribute__((weak))
#define __RESTRICT __restrict

#define __CLZ(x) ((x) == 0 ? 32 : __builtin_clz(x))
#define __SSAT __ssat
#define __USAT __usat
#define __QADD __qadd
#define __QSUB __qsub
#define __QADD16 __qadd16
#define __QSUB16 __qsub16
#define __SHADD16 __shadd16
#define __SHSUB16 __shsub16
#define __QASX __qasx
#define __QSAX __qsax
#define __SHASX __shasx
#define __SHSAX __shsax
#define __SMUAD __smuad
#define __SMUADX __smuadx
#define __SMUSD __smusd
#define __SMUSDX __smusdx
#define __SMLAD __smlad
#define __SMLADX __smladx
#define __SMLSDX __smlsdx
#define __SMLALD __smlald
#define PACKED(instruction, low, high, shift) \
    ({ uint32_t packed; __asm__(instruction : "=r"(packed) : "r"((uint32_t)(low)), "r"((uint32_t)(high)), "I"(shift)); packed; })
#define __PKHBT(low, high, shift) PACKED("pkhbt %0, %1, %2, lsl %3", low, high, shift)
#define __PKHTB(high, low, shift) ((shift) == 0 ? __PKHBT(low, high, 0) : PACKED("pkhtb %0, %1, %2, asr %3", high, low, (shift) + !(shift)))
