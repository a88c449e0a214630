#!/usr/bin/env bash
# Links a plugin or a variant's library for the emulator: with the stand-in for CUDA's runtime, and with none of CUDA's
# libraries. Each of their functions that is called and that the stand-in lacks gets a stub, which skips the case and
# names the call.
# Usage: link_for_emulator.sh COMPILER ARGUMENTS...    The arguments name the objects and the stand-in.
# Both CMake and the runner link through this script.
set -euo pipefail
stubs=$(mktemp --suffix=.cpp)
trap 'rm -f "$stubs"' EXIT
command=() files=()
for word; do
  if [[ $word == */libwarpsweep_stand_in.a ]]; then
    [[ -e $word ]] || { echo "error: this warpsweep was built without CUDA, so it cannot emulate a plugin" >&2 && exit 1; }
    command+=("$stubs") # The stubs call the stand-in, so they come before it.
  fi
  [[ $word != *.o && $word != */libwarpsweep_stand_in.a ]] || files+=("$word")
  command+=("$word")
done

"${READELF:-readelf}" --syms --wide "${files[@]}" | awk '
  $5 == "GLOBAL" && $NF ~ /^(__cuda|cu[A-Z]|cuda[A-Z]|cu(blas|dnn|fft|rand|solver|sparse|tensor)|nccl|npp|nvml|nvrtc)/ {
    if ($(NF - 1) == "UND") called[$NF] = 1; else defined[$NF] = 1
  }
  END {
    print "extern \"C\" {\nint ws_refuse_call(const char*);\nvoid ws_register_linked(void (*)(void**), void*);"
    for (name in called) {
      if (name in defined) continue
      # Linking device code would define this one, for a file built with -rdc.
      if (name ~ /^__cudaRegisterLinkedBinary/)
        print "void " name "(void (*symbols)(void**), void* file) { ws_register_linked(symbols, file); }"
      # These only tune a GPU, so they have nothing to do.
      else if (name ~ /^cuda(Profiler|MemPrefetchAsync|MemAdvise|DeviceSet(Limit|CacheConfig|SharedMemConfig)|SetDeviceFlags)/ ||
               name ~ /^cuda(FuncSetSharedMemConfig|StreamSetAttribute|StreamAttachMemAsync|CtxResetPersistingL2Cache)/ ||
               name ~ /^cuda(DeviceSetMemPool|MemPool(SetAttribute|TrimTo|Destroy))$/)
        print "__attribute__((weak)) int " name "() { return 0; }"
      else
        print "__attribute__((weak)) int " name "() { return ws_refuse_call(\"" name "\"); }"
    }
    print "}"
  }' >"$stubs"
"${command[@]}"
