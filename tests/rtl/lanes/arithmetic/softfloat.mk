# Verilator's makefile knows which compiler came with it.
include Vfpu.mk

softfloat.so: softfloat.cpp vector.h
	$(CXX) -O1 -shared -fPIC -o $@ $<
