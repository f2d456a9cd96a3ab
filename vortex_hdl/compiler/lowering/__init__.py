"""The one lowering: from the SPIR modules of any front end to a program that a launch can start.

    objects --linker--> one module with the built-ins --pipeline--> RISC-V IR with entries --back_end--> ELF

`docs/launch.md` gives the reasons for each step.
"""
