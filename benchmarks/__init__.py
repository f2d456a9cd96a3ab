"""The benchmark kernels, Vortex's figures and ours, and the script that records ours."""
