# Firmware for the CPU of the SoC that was built in the directory SOC, as in: make SOC=../../out
SOC ?= ../../out
include $(SOC)/software/include/generated/variables.mak
include $(SOC_DIRECTORY)/software/common.mak
VPATH = $(CPU_DIRECTORY)

firmware.bin: firmware.elf
	$(OBJCOPY) -O binary $< $@

firmware.elf: crt0.o main.o vortex_launch.o
	$(CC) $(LDFLAGS) -T main_ram.ld -N -o $@ $^ -Wl,--gc-sections,--no-warn-rwx-segments \
		$(PACKAGES:%=-L$(SOC)/software/%) -Wl,--start-group $(LIBS:lib%=-l%) -Wl,--end-group

main.o: kernels.h vortex_launch.c

kernels.h: kernels.cl
	vortex-hdl cc $< -o $@

vortex_launch.c:
	vortex-hdl launcher -o .

%.o: %.c
	$(compile)

%.o: %.S
	$(assemble)
