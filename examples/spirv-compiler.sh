#!/bin/sh
# For `clproof run --compile spirv --compiler`: makes SPIR-V with clang and llvm-spirv.
# CLANG and LLVM_SPIRV name the two tools, which must be of one LLVM version.
set -eu

while [ "$1" != -- ]; do
    case $1 in
    --source=*) source=${1#*=} ;;
    --output=*) output=${1#*=} ;;
    --cl-device-info=*) device=${1#*=} ;;
    --mode=spir-v) ;;
    *) echo "$0: cannot honour $1" >&2; exit 2 ;;
    esac
    shift
done
shift

fact() { sed -n "s/^$1=//p" "$device" | tr -d '"'; }

target=spir64
[ "$(fact CL_DEVICE_ADDRESS_BITS)" = 64 ] || target=spir
# Without this list, clang takes the device to have everything.
extensions=-all
for name in $(fact CL_DEVICE_EXTENSIONS) $(fact CL_DEVICE_OPENCL_C_FEATURES); do
    extensions=$extensions,+$name
done

# Before LLVM 17, llvm-spirv needs pointers with types. Later versions have none.
case $("${CLANG:-clang}" -dumpversion) in
15.* | 16.*) pointers="-Xclang -no-opaque-pointers" ;;
*) pointers= ;;
esac

"${CLANG:-clang}" -c -x cl -emit-llvm -target $target -O0 $pointers \
    -Xclang -cl-ext="$extensions" "$@" -o "$output.bc" "$source"
"${LLVM_SPIRV:-llvm-spirv}" --spirv-max-version=1.2 -o "$output" "$output.bc"
rm "$output.bc"
