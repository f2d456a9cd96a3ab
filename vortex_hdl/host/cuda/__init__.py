"""`vortex-hdl cuda`: the headers and the runtime library of CUDA and HIP programs, and their build."""
