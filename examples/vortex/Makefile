# eval "$(vortex-hdl env)", then `make` runs every example and `make matmul` one.
EXAMPLES := vecadd matmul divergence printf grid queues tensor

.PHONY: all $(EXAMPLES)
all: $(EXAMPLES)

$(EXAMPLES): %: build/%/main build/%/kernel.vxbin
	cd build/$@ && ./main

build/%/main: %/main.cpp %/common.h host.h
	mkdir -p $(@D)
	$(CXX) $(CXXFLAGS) $< -o $@ -lvortex

build/%/kernel.vxbin: %/kernel.cpp %/common.h
	mkdir -p $(@D)
	vortex-hdl cc $< -o $@
