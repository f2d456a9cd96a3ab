// Yosys's own model is a tree of multiplexers, which Verilator takes many times as long to compile.
module LUT4 #(parameter [15:0] INIT = 0) (input A, B, C, D, output Z);
  assign Z = INIT >> {D, C, B, A};
endmodule
