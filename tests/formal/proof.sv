// Resets a harness from any state of its registers and RAMs, then gives it any inputs for ever.
module proof (
    input clk,
    input [255:0] free
);
  reg [1:0] age = 0;
  wire rst = age != 2;
  wire [15:0] holds;
  wire reached;

  harness harness (.clk, .rst, .free, .holds, .reached);

  always @(posedge clk) if (rst) age <= age + 1;

`ifdef WITNESS
  always @* if (!rst) assert (!reached);
`else
  for (genvar index = 0; index < 16; index++) begin : claims
    claim claim (.holds(rst || holds[index]));
  end
`endif
endmodule

// A module, so that a failure's report has the claim's index in its path.
module claim (
    input holds
);
  always @* assert (holds);
endmodule
