; OpenCL C allows a local variable only in a kernel. Its length is SCRATCH_SLOTS of collectives.cl.

@collective.scratch = internal addrspace(3) global [32 x i64] undef, align 8

define spir_func ptr addrspace(3) @__collective_scratch() alwaysinline nounwind {
  ret ptr addrspace(3) @collective.scratch
}
