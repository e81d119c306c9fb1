"""Features through the C library beside CMSIS-DSP and plain C, and an answer of the C export, on mps2-an386.

python3 benches/signal_peers.py. It takes CMSIS-DSP's source from its package on PyPI.
"""

import io
import re
import tarfile
import urllib.request
from pathlib import Path
from urllib.parse import urljoin

from cost import ROOT, launch, output_of

SOURCES, WORK, KIT = ROOT / "benches/signal_peers", ROOT / "target/signal-peers", ROOT / "capi/example/board"
PACKAGE, INDEX = "cmsisdsp-1.9.5", "https://pypi.org/simple/cmsisdsp/"
TARGET = "thumbv7em-none-eabihf"
# Fused multiply-adds are slower on this core.
COMPILER = (
    "arm-none-eabi-gcc -O3 -funroll-loops -ffp-contract=off -fno-math-errno -DARM_MATH_LOOPUNROLL -ffunction-sections "
    "-fdata-sections -mcpu=cortex-m4 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -nostartfiles --specs=nano.specs "
    "--specs=rdimon.specs -Wl,--gc-sections,-z,noexecstack,--defsym=ram_bytes=1M"
)
PARTS = (
    "mean_f32 offset_f32 mult_f32 rfft_fast_f32 rfft_fast_init_f32 cfft_f32 cfft_init_f32 cfft_radix8_f32 "
    "cmplx_mag_squared_f32 mean_q15 offset_q15 mult_q15 rfft_q15 rfft_init_q15 cfft_q15 cfft_radix4_q15 shift_q15 "
    "bitreversal bitreversal2 common_tables const_structs"
)
MOTION, SOUND = "CHANNELS=6 ROWS=128", "CHANNELS=1 ROWS=8000"
# Each job's sizes, our families, and the peer's program with its own sizes.
JOBS = {
    "Statistics of 6 x 128": (MOTION, "MFLD_STATISTICS", "statistics.c", ""),
    "Bands of 6 x 128": (MOTION, "MFLD_BANDS", "spectra.c", "FRAME=64 BANDS=8 STRETCHES=0"),
    "Bands and spectrogram of 8,000": (SOUND, "6", "spectra.c", "FRAME=256 BANDS=24 STRETCHES=6"),
}


def cmsis() -> list[str]:
    """The compiler's arguments for the parts that are used."""
    folder = WORK / PACKAGE
    if not folder.exists():
        page = urllib.request.urlopen(INDEX).read().decode()
        link = re.findall(rf'href="([^"#]*{PACKAGE}\.tar\.gz)', page)[0]
        with tarfile.open(fileobj=io.BytesIO(urllib.request.urlopen(urljoin(INDEX, link)).read())) as archive:
            archive.extractall(WORK, filter="data")
    files = [str(next(folder.glob(f"Source/*/arm_{part}.c"))) for part in PARTS.split()]
    return [f"-I{folder}/Include", f"-I{folder}/PrivateInclude", *files]


def cargo(*words: str) -> None:
    output_of(["cargo", words[0], "--quiet", f"--manifest-path={ROOT / 'Cargo.toml'}", *words[1:]])


def cycles(program: str, number: str, sizes: str, *others: str | Path) -> int:
    image, defines = WORK / "job", [f"-D{size}" for size in [*sizes.split(), f"IS_FLOAT={int(number == 'f32')}"]]
    inputs = [f"-I{SOURCES}", SOURCES / program, KIT / "startup.c", *others, "-lm", f"-T{KIT / 'link.ld'}", "-o", image]
    output_of([*COMPILER.split(), *defines, *map(str, inputs)])
    return launch("mps2-an386", ["count", str(image)])["cycles"]


def main() -> None:
    WORK.mkdir(parents=True, exist_ok=True)
    cargo("build", "-pmfld-capi", "--profile=device", f"--target={TARGET}", "--features=cortex-m-fpu,cortex-m-dsp")
    library, parts = [f"-I{ROOT}/capi/include", f"{ROOT}/target/{TARGET}/device/libmfld_capi.a"], cmsis()
    for number in ("f32", "i16"):
        for name, (sizes, families, program, own) in JOBS.items():
            ours = cycles("library.c", number, f"{sizes} FAMILIES={families}", *library)
            peer = cycles(program, number, f"{sizes} {own}", *(parts if own else []))
            print(f"{name}, {number}: {ours:,} estimated cycles, the peer {peer:,}, ratio {peer / ours:.2f}")
        model, mfld = str(WORK / "model.mfld"), ("run", "-phost", "--")
        cargo(
            *mfld, "train", str(ROOT / "data/penbased.train.csv"), "--transform=none", "--number", number, "-o", model
        )
        cargo(*mfld, "export", model, "--format=c", "-o", str(WORK / "model.h"))
        answer = cycles("export.c", number, "CHANNELS=16 ROWS=1", f"-I{WORK}")
        print(f"An answer of the C export, 16-64-10, {number}: {answer:,} estimated cycles")


if __name__ == "__main__":
    main()
