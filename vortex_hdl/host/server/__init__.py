"""The process that owns the GPU on behalf of a host program. Its clients are the libraries in `host/`."""
