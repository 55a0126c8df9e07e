#ifdef cl_khr_global_int32_base_atomics
#pragma OPENCL EXTENSION cl_khr_global_int32_base_atomics : enable
#endif
#ifdef cl_khr_global_int32_extended_atomics
#pragma OPENCL EXTENSION cl_khr_global_int32_extended_atomics : enable
#endif
#ifdef cl_khr_local_int32_base_atomics
#pragma OPENCL EXTENSION cl_khr_local_int32_base_atomics : enable
#endif
#ifdef cl_khr_local_int32_extended_atomics
#pragma OPENCL EXTENSION cl_khr_local_int32_extended_atomics : enable
#endif
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif
#ifdef cl_khr_int64_extended_atomics
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// What OpenCL C 2.0 always has, 3.0 has with a feature.
#if __OPENCL_C_VERSION__ >= 200
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_order_acq_rel)
#define HAS_ACQ_REL
#endif
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_order_seq_cst)
#define HAS_SEQ_CST
#endif
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_scope_device)
#define HAS_DEVICE
#endif
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_atomic_scope_all_devices)
#define HAS_ALL_SVM_DEVICES
#endif
#if __OPENCL_C_VERSION__ >= 300 && defined(__opencl_c_atomic_scope_all_devices)
#define HAS_ALL_DEVICES
#endif
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_generic_address_space)
#define HAS_GENERIC
#endif
#if __OPENCL_C_VERSION__ < 300 || defined(__opencl_c_program_scope_global_variables)
#define HAS_VARIABLES
#endif
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#if defined(cl_khr_subgroups) || defined(__opencl_c_subgroups)
#define HAS_SUB_GROUPS
#endif
#endif

