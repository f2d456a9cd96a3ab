"""The libraries that host programs link: an OpenCL driver and libvortex, both clients of host/server."""
